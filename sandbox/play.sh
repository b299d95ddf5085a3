#!/usr/bin/env bash
# Plays the sandbox in a virtual display with real key and mouse events, and fails if it doesn't respond.
#
#   sandbox/play.sh SANDBOX [BANDOLIER]
#
# With the `bandolier` binary it also joins a server of its own, on loopback, with bots.
# It needs Xvfb, xdotool, ImageMagick and a Vulkan driver; .ci/run lists the Debian packages.
set -euo pipefail

sandbox=$1
bandolier=${2:-}
# Seconds to wait for anything. Software rendering first has to compile every shader.
patience=120

work=$(mktemp -d)
log=$work/sandbox.log
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
export XDG_CONFIG_HOME=$work XDG_CACHE_HOME=$work XDG_RUNTIME_DIR=$work NO_COLOR=1
unset WAYLAND_DISPLAY

fail() {
  echo "FAILED: $1" >&2
  tail -n 20 "$log" | cut -c 1-200 >&2
  exit 1
}

# eventually WHAT COMMAND...
eventually() {
  local deadline=$((SECONDS + patience))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "$1"
    sleep 0.2
  done
  echo "ok: $1"
}

# Looks for a line after the one that last matched.
logged() {
  local found
  found=$(awk -v after="$seen" -v pattern="$1" 'NR > after && $0 ~ pattern { print NR; exit }' "$log")
  [ -n "$found" ] && seen=$found
}

# expect PATTERN XDOTOOL_ARGUMENTS...
expect() {
  (($# == 1)) || xdotool "${@:2}"
  eventually "$1" logged "$1"
}

# The sky and the interface are flat. Only a drawn world has grass.
shows_grass() {
  local share
  # Without its window, `import` would wait for a click.
  share=$(timeout 10 import -window "$window" -resize 64x36 png:- |
    convert - -fx 'g > 1.15 * r && g > 1.4 * b' -format '%[fx:round(100 * mean)]' info:)
  ((share >= 3))
}

launch() {
  seen=0
  RUST_LOG=warn,sandbox=debug "$sandbox" --height 270 --plain --mute "$@" >"$log" 2>&1 &
  game=$!
  started+=("$game")
  expect 'screen: Help'
  window=$(timeout "$patience" xdotool search --sync --name 'Bandolier sandbox')
  timeout "$patience" xdotool windowfocus --sync "$window"
  expect 'screen: World' mousemove --window "$window" 240 135 click 1
  eventually 'the world is drawn' shows_grass
}

# Moves the cursor to a point of the interface, which is 720 units high.
point() {
  xdotool mousemove --window "$window" $(($1 * 270 / 720)) $(($2 * 270 / 720))
}

wear_and_throw() {
  expect 'mine: Equipped' key 8
  expect 'mine: Worn .*slot: Hat' click 1
  expect 'mine: Equipped' key 1
  expect 'mine: Thrown' click 1
  expect 'mine: Exploded'
}

seen=0
DISPLAY='' "$sandbox" >"$log" 2>&1 && fail 'it started without a display'
expect '^error: there is no display'

Xvfb -displayfd 3 -screen 0 640x360x24 -nolisten tcp 3>"$work/display" 2>/dev/null &
started+=($!)
eventually 'Xvfb starts' test -s "$work/display"
DISPLAY=:$(cat "$work/display")
export DISPLAY

echo '-- alone'
launch
wear_and_throw
expect 'screen: Inventory' key Tab
point 437 85
expect 'mine: TookOff .*slot: Hat' click 3
expect 'screen: World' key Tab
# Straight down: place a charge, select it, plunge, die and come back.
expect 'aim: .*, -1.00, ' mousemove_relative 0 2000
expect 'mine: Equipped' key 6
expect 'mine: Placed' click 1
expect 'mine: Equipped' key 7
expect 'mine: Selected' click 3
expect 'mine: ChargeFired' click 1
expect 'mine: Died'
expect 'mine: Respawned' click 1
kill "$game" || fail 'it is still running'

[ -n "$bandolier" ] || exit 0
echo '-- on a server'
"$bandolier" serve --listen 127.0.0.1:0 --world "$work/world.db" </dev/null >"$work/server.log" 2>&1 &
server=$!
started+=("$server")
eventually 'the server listens' grep -q '127.0.0.1:[1-9]' "$work/server.log"
address=$(grep -o -m 1 '127.0.0.1:[1-9][0-9]*' "$work/server.log" | head -n 1)
launch --connect "$address"
wear_and_throw
"$bandolier" bots "$address" --count 3 --seconds "$patience" >/dev/null 2>&1 &
started+=($!)
expect 'seen: Thrown'
kill "$server"
expect '^error: '
wait "$game" && fail 'losing the server is an error'
echo 'The sandbox plays.'
