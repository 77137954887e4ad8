// A click on a heading sorts its table. Numbers sort by the first one in the cell; words and blanks go last.
for (const heading of document.querySelectorAll(".ggmcat-report th")) {
  heading.onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const body = heading.closest("table").tBodies[0];
    const words = new Intl.Collator(undefined, { numeric: true });
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const number = (row) => parseFloat(text(row).replace("−", "-").replace(/[,<>≤]/g, ""));
    const compare = heading.classList.contains("text")
      ? (a, b) => sign * words.compare(text(a), text(b))
      : (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b) || words.compare(text(a), text(b)));
    for (const row of [...body.rows].sort(compare)) body.append(row);
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  };
}
