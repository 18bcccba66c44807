"""Reads from a web server, and tries again when it is busy or the connection breaks."""

import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import unquote

import urllib3
from urllib3.exceptions import HTTPError, IncompleteRead, MaxRetryError

BLOCK = 2**18  # bytes
TIMEOUT = 60.0  # s without a byte
PAUSE = 0.5  # s between tries, doubling each time
LONGEST_WAIT = 300  # s: the most that a server's Retry-After can make us wait
BUSY = (408, 429, 500, 502, 503, 504)
NETWORK_ERRORS = (OSError, HTTPError)


def size_if_ranged(url: str) -> int | None:
    with _opened(url, "0-0", _policy()) as response:
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        return int(total) if response.status == 206 and total.isdecimal() else None


def blocks(
    url: str, start: int = 0, end: int | None = None, sized: Callable[[int], None] | None = None
) -> Iterator[bytes]:
    """The bytes from `start` up to `end`. `sized` is told where the answer ends, if the server says."""
    retries = _policy()
    while True:
        span = f"{start}-{'' if end is None else end - 1}"
        with _opened(url, span, retries) as response:
            place = start if response.status == 206 else 0  # a server may send it all
            if sized and response.length_remaining:
                sized(place + response.length_remaining)
            try:
                while start != end and (block := response.read1(BLOCK)):
                    if wanted := block[max(start - place, 0) : None if end is None else end - place]:
                        yield wanted
                    place, start = place + len(block), start + len(wanted)
                if end is not None and start < end:
                    raise IncompleteRead(start, end - start)
                return
            except HTTPError as error:
                retries = (response.retries or retries).increment("GET", url, error=error)
        retries.sleep()


def reason_of(error: Exception) -> str:
    cause = error.reason if isinstance(error, MaxRetryError) else error
    return str(getattr(cause, "strerror", None) or cause)


def _policy() -> urllib3.Retry:
    return urllib3.Retry(
        total=None,
        connect=2,
        read=4,
        status=5,
        redirect=10,
        other=0,
        backoff_factor=PAUSE,
        status_forcelist=BUSY,
        raise_on_status=False,
        retry_after_max=LONGEST_WAIT,
    )


@contextmanager
def _opened(url: str, span: str, retries: urllib3.Retry) -> Iterator[urllib3.BaseHTTPResponse]:
    headers = {"User-Agent": "pratfall", "Range": f"bytes={span}"}
    options = {"preload_content": False, "decode_content": False}
    with (
        _pool(url) as pool,
        pool.urlopen("GET", url, headers=headers, retries=retries, timeout=TIMEOUT, **options) as response,
    ):
        if response.status not in (200, 206):
            raise OSError(f"the server answers {response.status} {response.reason}")
        yield response


def _pool(url: str) -> urllib3.PoolManager:
    """Through the proxy that the system names for it, if any."""
    address = urllib3.util.parse_url(url)
    proxy = urllib.request.getproxies().get(address.scheme or "")
    if not proxy or urllib.request.proxy_bypass(address.netloc or ""):
        return urllib3.PoolManager()
    login = urllib3.util.parse_url(proxy := proxy if "://" in proxy else f"http://{proxy}").auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers)
