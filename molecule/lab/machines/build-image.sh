#!/usr/bin/env bash
# Build a Debian guest that boots through GRUB, as plain files: no loop device, no grub-install.
# Usage, as root: build-image.sh IMAGE PUBLIC_KEY SUITE PACKAGES, where PACKAGES has a kernel and an initramfs tool.
set -euo pipefail

image=$1
public_key=$2
suite=$3
packages=$4,systemd-sysv,udev,dbus,openssh-server,python3,python3-apt,fio,irqbalance
packages+=,grub-pc-bin,grub2-common,kmod,lz4,sudo,e2fsprogs,fdisk

# shellcheck disable=SC2016  # $(...) is apt's own syntax.
mirror=${LAB_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)}
work=$(mktemp -d "$image.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
overlay=$work/overlay
tree=$work/tree

put() { install -D -m "${2:-644}" /dev/stdin "$overlay$1"; }

put /etc/fstab <<<'LABEL=root / ext4 defaults 0 0'
put /etc/sudoers.d/lab 440 <<<'lab ALL=(ALL) NOPASSWD: ALL'
put /etc/ssh/authorized_keys/lab <"$public_key"
put /etc/ssh/sshd_config.d/lab.conf <<<'AuthorizedKeysFile /etc/ssh/authorized_keys/%u'
put /etc/systemd/network/lab.network <<<$'[Match]\nType=ether\n[Network]\nAddress=10.0.2.15/24'
# The mitigations protect nothing here, and are slow to emulate.
put /etc/default/grub <<'END'
GRUB_TIMEOUT=0
GRUB_TERMINAL=console
GRUB_CMDLINE_LINUX_DEFAULT="quiet"
GRUB_CMDLINE_LINUX="mitigations=off console=tty0 console=ttyS0"
END
put /boot/grub/grub.cfg <<'END'
linux /vmlinuz root=LABEL=root ro mitigations=off console=tty0 console=ttyS0 quiet
initrd /initrd.img
boot
END
# A short list keeps rebuilds quick. nvme is on it, so modprobe.d does nothing until the image is rebuilt.
modules=(virtio_pci virtio_blk ext4 crc32c_generic nvme)
if [[ $packages == *dracut* ]]; then
  put /etc/dracut.conf.d/lab.conf <<END
dracutmodules+=" base rootfs-block udev-rules kernel-modules fs-lib "
drivers+=" ${modules[*]} "
filesystems+=" ext4 "
hostonly=no
compress=lz4
do_strip=no
END
else
  put /etc/initramfs-tools/conf.d/lab <<<$'MODULES=list\nCOMPRESS=lz4\nRESUME=none'
  printf '%s\n' "${modules[@]}" | put /usr/share/initramfs-tools/modules.d/lab
fi

# shellcheck disable=SC2016  # mmdebstrap sets $1.
mmdebstrap --variant=apt --include="$packages" \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --essential-hook="sync-in $(printf %q "$overlay") /" \
  --customize-hook='chroot "$1" useradd --create-home --shell /bin/bash --password "*" lab' \
  --customize-hook='chroot "$1" systemctl enable systemd-networkd' \
  --customize-hook='chroot "$1" systemctl mask apt-daily.timer apt-daily-upgrade.timer fstrim.timer e2scrub_reap.service zfs-fuse.service' \
  --customize-hook='chroot "$1" grub-mkimage -O i386-pc -o /boot/grub/core.img -p "(hd0,msdos1)/boot/grub" biosdisk part_msdos ext2' \
  "$suite" "$tree" ${mirror:+"$mirror"}
cp -r "$tree/usr/lib/grub/i386-pc" "$tree/boot/grub/"
echo lab >"$tree/etc/hostname"
echo '127.0.0.1 localhost lab' >"$tree/etc/hosts"
: >"$tree/etc/resolv.conf"

disk=$work/disk.raw
truncate -s 3073M "$disk"
echo 'start=2048, type=83, bootable' | sfdisk --quiet "$disk"
mke2fs -q -t ext4 -L root -E offset=1048576 -d "$tree" "$disk" 3072M
dd status=none conv=notrunc of="$disk" if="$tree/boot/grub/i386-pc/boot.img" bs=440 count=1
dd status=none conv=notrunc of="$disk" if="$tree/boot/grub/core.img" bs=512 seek=1
chmod 644 "$disk"
mv "$disk" "$image"
