"""Sending plain values, and descriptors with them, between hookreplay and a warden."""

import marshal
import socket
from collections.abc import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LENGTH_BYTES = 4
# A hook's three streams, and the pipe that gets the report on its end.
_MOST_DESCRIPTORS = 4


def send(channel: socket.socket, value: "Any", descriptors: Sequence[int] = ()) -> None:
    body = marshal.dumps(value)
    message = len(body).to_bytes(_LENGTH_BYTES) + body
    sent = socket.send_fds(channel, [message], descriptors) if descriptors else 0
    if sent < len(message):
        channel.sendall(message[sent:])


def receive(channel: socket.socket) -> "tuple[Any, list[int]]":
    """Waits for the next value. Raises EOFError once the other end has gone."""
    header, descriptors, _, _ = socket.recv_fds(channel, _LENGTH_BYTES, _MOST_DESCRIPTORS)
    if len(header) < _LENGTH_BYTES:
        raise EOFError
    body = channel.recv(int.from_bytes(header), socket.MSG_WAITALL)
    return marshal.loads(body), descriptors
