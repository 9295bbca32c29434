# shellcheck shell=bash disable=SC2154
# What the scripts that run servers share. Each sets `home`, the folder of its files, and `mark`, a NAME=VALUE. Every
# process that it starts inherits the mark, which is how stop finds them and their children.

started() { grep -lsFxz "$mark" /proc/[0-9]*/environ | cut -d/ -f3 || true; }

stop() {
  local pids
  for _ in {1..100}; do
    mapfile -t pids < <(started)
    ((${#pids[@]} > 0)) || return 0
    kill -KILL "${pids[@]}" 2>/dev/null || true
    sleep 0.1
  done
  die "these processes do not end: ${pids[*]}"
}

listens() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# await DAEMON COMMAND...
await() {
  for _ in {1..600}; do
    "${@:2}" && return
    kill -0 "$(<"$home/$1.pid")" 2>/dev/null || break
    sleep 0.2
  done
  tail -n 30 "$home/logs/$1.log" >&2
  stop
  die "$1 did not start; its log is $home/logs/$1.log"
}

# free_ports FIRST COUNT: prints that many on which nothing listens.
free_ports() {
  local port found=0
  for ((port = $1; found < $2; ++port)); do listens "$port" || { echo "$port" && ((++found)); }; done
}
