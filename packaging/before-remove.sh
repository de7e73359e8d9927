#!/bin/sh
# The deb's prerm script: removes Headroom from the agents of each user whose wraps refer to this package.
[ "$1" = remove ] || exit 0
getent passwd | while IFS=: read -r user _ _ _ _ home _; do
  # The files belong to the user, so they are read and edited as that user.
  [ -d "$home/.local/share/headroom-ts/journals" ] || continue
  runuser -u "$user" -- grep -qrs /opt/Headroom/ "$home/.local/share/headroom-ts/journals" </dev/null || continue
  # Without a terminal on stdin, `headroom uninstall` keeps the user's data.
  runuser -u "$user" -- env -i HOME="$home" PATH=/usr/bin:/bin /opt/Headroom/resources/bin/headroom uninstall </dev/null ||
    echo "The agents of $user may still point at Headroom." >&2
done
exit 0
