from support.paths import REPOSITORY


def test_the_project_has_no_file_for_which_awx_would_call_galaxy():
    assert [
        path for folder in ("", "roles", "collections") for path in (REPOSITORY / folder).glob("requirements.y*")
    ] == []
