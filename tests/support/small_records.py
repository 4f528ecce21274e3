"""A healthy host's record and a lost host, as small as can be."""

from support.builders import drive_record, record

DOWN = {"reason": "unreachable: no route", "absent": True}


def good(host="a", **more):
    return record(host, drive_record(f"{host}1", [9000] * 2000), **more)
