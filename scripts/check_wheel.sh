#!/usr/bin/env bash
# Install the wheel in an empty environment outside the checkout, and use it as a new user would.
set -euo pipefail

place="$(mktemp -d)/café au lait"
mkdir -p "$place"
trap 'chmod -R u+w "$place"; rm -rf "$(dirname "$place")"' EXIT

export PIP_DISABLE_PIP_VERSION_CHECK=1
"${1:-python3}" -m pip wheel --quiet --no-deps --wheel-dir "$place" .
"${1:-python3}" -m venv "$place/env"
cp examples/plants.csv "$place"
cd "$place"
env/bin/python -m pip install --quiet --no-compile ./ggmcat-*.whl
env/bin/python -m pip check

# The install is read-only. root ignores permissions, so a file blocks each folder for caches too.
find env/lib/*/site-packages/ggmcat -type d -exec touch {}/__pycache__ \;
chmod -R a-w env

unset GGMCAT_DB PYTHONPATH PYTHONDONTWRITEBYTECODE NUMBA_CACHE_DIR
export PYTHONPYCACHEPREFIX="$place/bytecode"
export HOME="$place" XDG_DATA_HOME="$place/data" XDG_CACHE_HOME="$place/cache"
ggmcat=env/bin/ggmcat

$ggmcat lookup C5 | grep "C5 has MLT 3"
find "$place" -name catalogue.duckdb | grep ggmcat
find cache -name "*.nbi" | grep -c numba
env/bin/python -m ggmcat --version
ls env/lib/*/site-packages/ggmcat/py.typed
$ggmcat simulate --p 4 --alpha 0.5 --trials 100 --format csv | grep "^4,4,0.5,100,100,"
$ggmcat fit plants.csv --format json --report fit.html | grep '"mle_exists": true'
grep "The MLE exists" fit.html
$ggmcat wishart C4 --format json | grep "9.26105"
$ggmcat posterior plants.csv --columns sunlight,water,height --format csv | grep "^sunlight,water,0.99"
$ggmcat plan --truth P3 --strength 0.5 --format json | grep '"rows"'
$ggmcat query "SELECT mlt('K3,3')" --format csv | grep "^3"
$ggmcat info | grep "^All 288,266 graphs"
$ggmcat reproduce --trials 20 --out figures | grep png
env/bin/python - <<'END'
from ggmcat.store.identity import catalogue_path
from ggmcat.web.routes import create_app

site = create_app(catalogue_path()).test_client()
for address in "/", "/graph?g=C5", "/draw", "/static/draw.js", "/static/explorer.css":
    assert site.get(address).status_code == 200, address
END
echo "The wheel works."
