"""Taking uploaded files over from Streamlit."""

from collections.abc import Iterable
from typing import cast

from starlette.formparsers import MultiPartParser
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import DeletedFile, UploadedFile


def keep_off_the_disk() -> None:
    """Starlette writes an upload to a temporary file once it passes this size. Zero is never."""
    MultiPartParser.spool_max_size = 0


def take(files: Iterable[UploadedFile | DeletedFile]) -> list[tuple[str, bytes]]:
    """Each name and content. Streamlit would keep its own copy until the session ends."""
    context = get_script_run_ctx()
    assert context, "only a page receives files"
    stored = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
    taken = []
    for file in files:
        if isinstance(file, UploadedFile):
            taken.append((file.name, file.getvalue()))
            stored.remove_file(context.session_id, file.file_id)
    return taken
