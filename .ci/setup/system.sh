# For `systemd-analyze verify`, which checks the unit that `setup --system` writes.
apt_install systemd
