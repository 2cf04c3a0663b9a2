"""Has mitmproxy set the header, and stream both ways."""

import os


def requestheaders(flow):
    flow.request.headers["Authorization"] = os.environ["AUTHORIZATION"]
    flow.request.stream = is_long(flow.request.headers, "0")


def responseheaders(flow):
    flow.response.stream = is_long(flow.response.headers, "inf")


def is_long(headers, unknown):
    return float(headers.get("Content-Length", unknown)) > 65536
