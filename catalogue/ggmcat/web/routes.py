"""The explorer's addresses, and what each may take from a request."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from flask import (
    Blueprint,
    Flask,
    Response,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
)
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, SecurityError

from ggmcat.graphs.forms.names import WELL_KNOWN
from ggmcat.graphs.graph import Graph
from ggmcat.io.export import export
from ggmcat.io.output import shown
from ggmcat.report import lookup
from ggmcat.report.plots.network.shapes import shape_of
from ggmcat.report.reasons import meanings
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import watching
from ggmcat.runtime.wording import counted, shortened, span
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.web import filters, glossary, slow_parts
from ggmcat.web.browsing import Listing, View
from ggmcat.web.scatter import scatter
from ggmcat.web.spellings import MOST_VERTICES, Spelled, query_of, read_spelling

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
_RADIUS = 100  # of a drawing, in the units of its viewBox
_TURNS: dict[str, Lock] = defaultdict(Lock)

pages = Blueprint("pages", __name__)


def create_app(path: Path) -> Flask:
    """The site for the catalogue at `path`, which is built first if there is none."""
    app = Flask(__name__)
    app.config.update(CATALOGUE=path, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters.update(shown=shown, counted=counted, shortened=shortened)
    app.jinja_env.filters.update(linked=glossary.linked, query=query_of)
    app.jinja_env.globals.update(Graph=Graph, points_of=_points, span=span, words=lookup)
    app.jinja_env.globals.update(well_known=WELL_KNOWN, Filter=filters.Filter, meanings=meanings)
    app.register_blueprint(pages)
    with app.app_context():
        _catalogue()
    return app


def _catalogue() -> Catalogue:
    """The file as it is now. A rebuild replaces it, and readers do not hinder that."""
    path = current_app.config["CATALOGUE"]
    if Path(f"{path}.wal").exists():  # a rebuild must first write this log into the old file
        return Catalogue(path)
    return open_catalogue(path)


def _graph() -> Spelled:
    return read_spelling(request.args.get("g", ""), request.args.getlist("name"))


def _points(graph: Graph, is_quick: bool = False) -> list[tuple[int, int]]:
    points = (_RADIUS * shape_of(graph.rows, is_quick)).tolist()
    return [(round(point.real), round(point.imag)) for point in points]


def _fields() -> dict[str, filters.Field]:
    """All that a filter can be on."""
    return filters.SEARCHES | filters.fields_of(_catalogue())


def _sent_filters() -> list[str]:
    """The lines of the form that have a value."""
    parts = map(request.args.getlist, ("column", "test", "value"))
    lines = zip(*parts, strict=False)
    return [column + test + value.strip() for column, test, value in lines if value.strip()]


@pages.get("/")
def browse() -> Any:
    view, catalogue, fields = View.of(request.args), _catalogue(), _fields()
    if "column" in request.args:
        return redirect(view.address(where=(*view.where, *_sent_filters())))
    lines = [filters.filter_of(text, fields) for text in view.where]
    page = {"view": view, "fields": fields, "lines": lines, "info": catalogue.info}
    try:
        listing = Listing(catalogue, view)
        found = None if listing.slow_work else results(listing)
    except GgmcatError as error:
        return render_template("browse.html", **page, error=error), 400
    html = render_template("browse.html", **page, results=found, work=listing.slow_work)
    return html, 400 if listing.problems else 200


@pages.get("/filter")
def filter_line() -> str:
    """How a line of the form reads, while it is typed."""
    fields = _fields()
    line = filters.filter_of("".join(_sent_filters()[:1]), fields)
    return render_template("filter.html", line=line, fields=fields)


@pages.get("/results")
def results(listing: Listing | None = None) -> str:
    listing = listing or Listing(_catalogue(), View.of(request.args))
    chart = scatter(listing) if listing.count else None
    return render_template("results.html", listing=listing, view=listing.view, chart=chart)


@pages.get("/graphs.<any(csv, g6):format>")
def download(format: str) -> Response:
    rows = Listing(_catalogue(), View.of(request.args)).all_rows(only_graph6=format == "g6")
    with TemporaryDirectory() as folder:  # the file is open by the time that it is removed
        export(rows, path := Path(folder, f"graphs.{format}"), format)
        return send_file(path, "text/csv" if format == "csv" else "text/plain", as_attachment=True)


@pages.get("/graph")
def graph() -> str:
    given, catalogue = _graph(), _catalogue()
    values = slow_parts.columns(given.graph, catalogue, is_quick=True)
    bounds = catalogue.explain(given.graph)
    return render_template("graph.html", given=given, bounds=bounds, **values)


@pages.get("/graph/<any(chance, columns, constant, degree, example, neighbours, weak):part>")
def graph_part(part: str) -> str:
    given = _graph()
    is_abandoned = request.environ.get("waitress.client_disconnected", lambda: False)

    def stop_if_abandoned(*_: object) -> None:
        if is_abandoned():
            abort(408)

    # Requests for one part take turns, so those from pages that were left meanwhile never start.
    with _TURNS[part], watching(stop_if_abandoned):
        stop_if_abandoned()
        values = getattr(slow_parts, part)(given.graph, _catalogue())
    return render_template(f"{part}.html", given=given, **values)


@pages.get("/glossary")
def terms() -> str:
    return render_template("glossary.html", glossary=glossary.SECTIONS, fields=_fields())


@pages.get("/draw")
def draw() -> str:
    return render_template("draw.html", most_vertices=MOST_VERTICES)


@pages.get("/draw/answer")
def answer() -> dict[str, Any]:
    given = _graph()
    bounds = _catalogue().explain(given.graph)
    assert bounds.lower_reason
    return {
        "html": render_template("answer.html", given=given, bounds=bounds),
        "names": [str(name) for name in given.graph.names],
        "points": _points(given.graph),
        "edges": given.graph.edges,
        "marked": {"vertices": bounds.lower_reason.vertices, "edges": bounds.lower_reason.edges},
    }


@pages.before_app_request
def _refuse_other_sites() -> None:
    """Another site may link here, but its scripts and images may not set this server to work."""
    site, mode = (request.headers.get(f"Sec-Fetch-{name}") for name in ("Site", "Mode"))
    if site in ("cross-site", "same-site") and mode != "navigate":
        abort(403, "The explorer does not answer other sites.")


@pages.after_app_request
def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS | {"Content-Security-Policy": _POLICY})
    return response


@pages.app_errorhandler(GgmcatError)
def _mistake(error: GgmcatError) -> tuple[str, int]:
    return render_template("error.html", message=error), 400


@pages.app_errorhandler(HTTPException)
def _refusal(error: HTTPException) -> tuple[str, int]:
    if isinstance(error, SecurityError):
        return "The explorer answers only at 127.0.0.1 and localhost.", 400
    message = {
        404: "There is no page at this address.",
        500: "Something went wrong. The terminal that runs the explorer has the details.",
    }.get(error.code or 500, error.description)
    return render_template("error.html", message=message), error.code or 500
