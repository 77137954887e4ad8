"""The explorer's addresses, and what each may take from a request."""

from pathlib import Path
from tempfile import TemporaryDirectory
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

from ggmcat.graphs.graph import Graph
from ggmcat.io.export import export
from ggmcat.io.output import shown
from ggmcat.report import lookup
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, shortened, span
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.web import filters, slow_parts
from ggmcat.web.browsing import Listing, View
from ggmcat.web.circle import on_circle
from ggmcat.web.scatter import Scatter
from ggmcat.web.spellings import MOST_VERTICES, Spelled, read_spelling

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}

pages = Blueprint("pages", __name__)


def create_app(path: Path) -> Flask:
    """The site for the catalogue at `path`, which is built first if there is none."""
    app = Flask(__name__)
    app.config.update(CATALOGUE=path, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters.update(shown=shown, counted=counted, shortened=shortened)
    app.jinja_env.globals.update(Graph=Graph, on_circle=on_circle, span=span, words=lookup)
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


@pages.get("/")
def browse() -> Any:
    view, catalogue = View.of(request.args), _catalogue()
    if "column" in request.args:  # from a form that adds a filter
        added = (request.args.get(part, "").strip() for part in ("column", "test", "value"))
        return redirect(view.address(where=(*view.where, "".join(added))))
    page = {"view": view, "fields": filters.fields_of(catalogue), "info": catalogue.info}
    try:
        listing = Listing(catalogue, view)
        results = None if listing.slow_work else _results(listing)
    except GgmcatError as error:
        return render_template("browse.html", **page, error=error), 400
    return render_template("browse.html", **page, results=results, work=listing.slow_work)


@pages.get("/results")
def results() -> str:
    return _results(Listing(_catalogue(), View.of(request.args)))


def _results(listing: Listing) -> str:
    chart = Scatter(listing) if listing.count else None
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
    is_catalogued = given.graph.order <= catalogue.max_vertices
    return render_template(
        "graph.html",
        given=given,
        entry=catalogue.lookup(given.graph, columns=None if is_catalogued else ["name"]),
        bounds=catalogue.explain(given.graph),
        fields=filters.fields_of(catalogue),
        is_catalogued=is_catalogued,
    )


@pages.get("/graph/<any(chance, columns, constant, neighbours):part>")
def graph_part(part: str) -> str:
    values = getattr(slow_parts, part)(_graph().graph, _catalogue())
    return render_template(f"{part}.html", **values)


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
        "points": on_circle(given.graph),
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
    response.headers.update(_HEADERS)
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
