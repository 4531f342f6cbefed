#!/bin/sh
# A Hub on this machine, whose Unix accounts are the class. Run it as root, each time:
#
#   start.sh [JUPYTERHUB OPTIONS]
#
# It needs python3-venv and configurable-http-proxy. The first run installs the project, creates
# the service's user and three groups, and writes a starter course. Later runs keep all of that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
export EDUROUTER_NAME="${EDUROUTER_NAME:-edurouter}" # of the user, and the start of each group's
export EDUROUTER_SITE="${EDUROUTER_SITE:-/srv/$EDUROUTER_NAME}"
prefix=${EDUROUTER_PREFIX:-/opt/edurouter}
name=$EDUROUTER_NAME site=$EDUROUTER_SITE

[ "$(id -u)" = 0 ] || { echo "Run this as root: it starts each server as its own user." >&2; exit 1; }
command -v configurable-http-proxy >/dev/null ||
    { echo "First run: npm install -g configurable-http-proxy" >&2; exit 1; }

[ -x "$prefix/bin/jupyterhub" ] || "$here/../install.sh" "$prefix" hub,demo "${EDUROUTER_WHEEL:-}"
[ -f "$prefix/cache/router.sqlite" ] || "$here/../bake.sh" "$prefix"
export PATH="$prefix/bin:$PATH"

id "$name" >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir "$site/service" --shell /usr/sbin/nologin "$name"
for group in students tas instructors; do
    groupadd --force "$name-$group"
done

install -d -m 755 "$site"
install -d -m 700 "$site/hub"
install -d -m 700 -o "$name" -g "$name" "$site/service"
cd "$site/service"
[ -d cache ] || runuser -u "$name" -- cp -R --preserve=timestamps "$prefix/cache" cache
[ -d course ] || runuser -u "$name" -- edurouter init course

cd "$site/hub"
[ -f keys.env ] || echo "# One provider key a line, as in OPENAI_API_KEY=..." >keys.env
exec jupyterhub --config "$here/jupyterhub_config.py" "$@"
