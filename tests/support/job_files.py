"""Job files for tests."""

from support.builders import matrix


def from_text(folder, text, name="my.fio", given=None, **variables):
    """The matrix of a job file with this text, in which | may stand for a line's end."""
    (folder / name).write_text(text.replace("|", "\n"))
    return matrix(fio_matrix_job_files=[{"path": str(folder / name), "vars": given or {}}], **variables)
