for unit; do :; done
state=$ROOT/units/$unit
link=$ROOT/etc/systemd/system/multi-user.target.wants/$unit
case $1 in
show)
  if [ -d "$state" ]; then
    printf 'LoadState=loaded\nActiveState=%s\nUnitFileState=%s\n' "$(cat "$state/active")" "$(cat "$state/enabled")"
  else
    printf 'LoadState=not-found\nActiveState=inactive\nUnitFileState=\n'
  fi ;;
start) echo active >"$state/active" ;;
stop) echo inactive >"$state/active" ;;
enable) if [ -d "$state" ]; then echo enabled >"$state/enabled"; else mkdir -p "${link%/*}" && ln -s "../$unit" "$link"; fi ;;
disable) if [ -d "$state" ]; then echo disabled >"$state/enabled"; else rm "$link"; fi ;;
esac
