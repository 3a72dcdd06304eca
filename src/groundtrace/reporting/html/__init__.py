"""The report page: one self-contained file, or the same page live from the server."""

from groundtrace.reporting.html.page import live_page, write_page

__all__ = ["live_page", "write_page"]
