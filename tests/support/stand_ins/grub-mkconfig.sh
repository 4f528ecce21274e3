# Reads its settings in the order of Debian's, with a real shell, and writes an ordinary and a recovery entry.
set -e
. "$ROOT/etc/default/grub"
for file in "$ROOT"/etc/default/grub.d/*.cfg; do [ ! -e "$file" ] || . "$file"; done
cat >"$2" <<END
### BEGIN /etc/grub.d/10_linux ###
	linux	/boot/vmlinuz root=/dev/vda1 ro $GRUB_CMDLINE_LINUX $GRUB_CMDLINE_LINUX_DEFAULT
	linux	/boot/vmlinuz root=/dev/vda1 ro single $GRUB_CMDLINE_LINUX
### END /etc/grub.d/10_linux ###
### BEGIN /etc/grub.d/20_memtest86+ ###
	linux	/boot/memtest86+.bin
### END /etc/grub.d/20_memtest86+ ###
END
