// The Browse page says what a column means once it is chosen for a filter.

import "./parts.js";

document.getElementById("column").onchange = ({ target }) => {
  document.getElementById("meaning").value = target.selectedOptions[0].title;
};
