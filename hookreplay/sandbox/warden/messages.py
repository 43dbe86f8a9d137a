"""Sending plain values between hookreplay and a warden."""

import marshal
import socket
from typing import Any

_LENGTH_BYTES = 4
# Nearly every message is shorter, and so takes one call to read.
_FIRST_BYTES = 16384


def send(channel: socket.socket, value: Any) -> None:
    body = marshal.dumps(value)
    channel.sendall(len(body).to_bytes(_LENGTH_BYTES) + body)


def receive(channel: socket.socket) -> Any:
    """Raises EOFError once the other end has gone. The two ends take turns, so no second message can be waiting."""
    message = channel.recv(_FIRST_BYTES)
    length = _LENGTH_BYTES + int.from_bytes(message[:_LENGTH_BYTES])
    while len(message) < length:
        rest = channel.recv(length - len(message), socket.MSG_WAITALL)
        if not rest:
            raise EOFError
        message += rest
    return marshal.loads(memoryview(message)[_LENGTH_BYTES:])
