import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.boot.grub_menu import default_entry

MENU = """
if [ "${next_entry}" ] ; then
   set default="${next_entry}"
else
   set default="%s"
fi
function load_video {
  insmod all_video
}
menuentry 'Debian' --class os $menuentry_id_option 'simple' {
	linux /boot/vmlinuz-new ro
	initrd /boot/microcode /boot/initrd-new
}
submenu 'Advanced options' $menuentry_id_option 'advanced' {
	menuentry 'With new' {
		linux /boot/vmlinuz-same ro
	}
	menuentry 'With old' $menuentry_id_option 'old-id' {
		linux /boot/vmlinuz-old ro
	}
}
"""


@pytest.mark.parametrize(
    ("default", "environment", "kernel"),
    [
        ("0", "", "new"),
        ("1>1", "", "old"),
        ("Advanced options>With old", "", "old"),
        ("${saved_entry}", "saved_entry=advanced>old-id", "old"),
        ("${saved_entry}", "saved_entry=removed", "new"),
        ("0", "next_entry=1>0", "same"),
    ],
)
def test_the_default_entry_is_the_one_that_grub_would_choose(default, environment, kernel):
    assert default_entry(MENU % default, environment).images[0] == f"/boot/vmlinuz-{kernel}"
