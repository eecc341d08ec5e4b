"""A small server that passes every check, unless the variable FAULT names one.

    FAULT=pipelining faulty_server.py PORT ROOT TIMEOUT [DB_SOCKET]
"""

import os
import queue
import select
import signal
import socket
import sys
import threading
import time
from collections import deque
from contextlib import suppress

from fault import fault
from faulty_messages import FilePart, Refusal, file_reply, page, parse_head

IN, OUT = select.EPOLLIN, select.EPOLLOUT
END = b"\r\n\r\n"
leaked = []


class Client:
    def __init__(self, server, connected):
        self.server, self.socket, self.fd = server, connected, connected.fileno()
        self.input, self.output, self.request = bytearray(), deque(), None
        self.ended = self.closing = self.lingering = self.waiting = False
        self.served, self.active, self.head_since = 0, time.monotonic(), None
        if fault("interleaved"):
            self.input = server.shared_input
        if fault("reset-in-request"):
            self.input = server.old_inputs.pop(self.fd, self.input)
        if fault("reset-in-download"):
            self.output = server.old_outputs.pop(self.fd, self.output)

    def turn(self, events):
        try:
            if events & (IN | select.EPOLLHUP | select.EPOLLERR):
                self.read()
            self.write()
            while self.may_take_request() and self.take_request():
                self.write()
                if fault("pipelining"):
                    break
            self.decide()
        except OSError:
            self.close()

    def read(self):
        data = self.socket.recv(1 << 18)
        if fault("stopped-request"):
            while data and END not in data:
                select.select([self.socket], [], [])
                data += self.socket.recv(1 << 18)
        if fault("empty-visit") and not data and not self.served:
            raise IndexError("there is no request line")
        if fault("split-request") and data and END not in data:
            data += END
        if not data and (fault("half-close") or self.lingering):
            raise ConnectionError
        self.ended, self.last_read = not data, data
        if not self.lingering:
            self.input += data
            if not fault("active-stays"):
                self.active = time.monotonic()

    def may_take_request(self):
        return not (self.closing or self.output and not fault("never-reads")
                    or self.waiting and not fault("order-behind-login"))

    def take_request(self):
        try:
            self.request = self.request or self.take_head()
        except Refusal as refusal:
            self.output += page(refusal.args[0], b"refused", "Connection: close")
            self.closing = True
            return True
        request = self.request
        if not request or (len(self.input) < request.length
                           and not fault("late-body", "split-form")):
            return False
        request.body, self.request = bytes(self.input[:request.length]), None
        del self.input[:request.length]
        if fault("request-and-a-half"):
            self.input.clear()
        self.served += 1
        self.closing = request.is_last
        self.answer(request)
        return True

    def take_head(self):
        if not self.input:
            return None
        self.head_since = self.head_since or time.monotonic()
        if len(self.input) > 2048 and fault("long-head"):
            raise ConnectionError
        end = self.input.find(END, 0, 1 << 16)
        if end < 0 or fault("byte-by-byte") and END not in self.last_read:
            if len(self.input) > 1 << 16 and not fault("endless-head"):
                raise Refusal(431)
            return None
        head, self.head_since = bytes(self.input[:end]), None
        del self.input[:end + len(END)]
        if fault("memory-per-request"):
            leaked.append(head)
        return parse_head(head)

    def answer(self, request):
        accounts = self.server.accounts
        if accounts and request.target in accounts.PATHS:
            if fault("slow-database"):
                self.output += accounts.reply(request)
            else:
                self.waiting = True
                self.server.offload(self, lambda: accounts.reply(request))
            return
        if fault("busy-clients") and self.served > 1:  # A reply buffer that is shared.
            request, self.server.request = self.server.request or request, request
        parts = (page(405, b"", "Allow: GET, HEAD") if request.method == "POST"
                 else file_reply(self.server.root, request))
        if request.method == "HEAD" and not (fault("head") and b" 404 " in parts[0]):
            release(parts.pop())
        self.output += parts

    def write(self):
        while self.output:
            part = self.output[0]
            try:
                if isinstance(part, FilePart):
                    done = self.write_file(part)
                else:
                    self.output[0] = part[self.socket.send(part):]
                    done = not self.output[0]
            except BlockingIOError:
                if fault("stalled-readers"):
                    select.select([], [self.socket], [])
                    continue
                if fault("partial-writes"):
                    raise ConnectionError
                if fault("order-when-full"):
                    self.input.clear()
                return
            if not fault("steady-download", "active-stays"):
                self.active = time.monotonic()
            if done and not fault("descriptors-after-success"):
                release(part)
            if done:
                self.output.popleft()

    def write_file(self, part):
        if part.size:
            sent = os.sendfile(self.fd, part.fd, part.offset, part.size)
            if sent == 0:
                raise BlockingIOError if fault("shrinking-file") else ConnectionError
            part.offset, part.size = part.offset + sent, part.size - sent
            self.closing |= fault("large-file")
        return part.size == 0 or fault("large-file")

    def decide(self):
        owed = self.output or self.waiting
        keeps_idle = fault("idle-at-shutdown")
        if not owed and (self.ended or self.server.stopping and not keeps_idle):
            return self.close()
        if not owed and self.closing and not self.lingering:
            self.socket.shutdown(socket.SHUT_WR)
            self.lingering = True
        reads = not owed or fault("never-reads", "rests-with-stalled-client",
                                  "half-close")
        writes = self.output or fault("rests-with-idle-clients")
        self.server.epoll.modify(self.fd, IN * bool(reads) | OUT * bool(writes))

    def is_late(self, now):
        if (self.waiting
                or fault("idle-from-the-start") and not self.served and not self.input
                or fault("idle-after-a-reply") and self.served
                or fault("stopped-body") and self.request
                or fault("stalled-download") and self.output
                or fault("stalled-at-shutdown") and self.server.stopping):
            return False
        since = self.active if fault("dripped-head") else self.head_since or self.active
        return now - since > self.server.timeout

    def close(self):
        if self.server.clients.pop(self.fd, None):
            self.socket.close()
        if fault("memory-per-connection"):
            leaked.append(self)
        if fault("reset-in-request"):
            self.server.old_inputs[self.fd] = self.input
        if fault("reset-in-download"):
            self.server.old_outputs[self.fd] = self.output
        elif not fault("descriptors-after-aborts"):
            while self.output:
                release(self.output.pop())


def release(part):
    if isinstance(part, FilePart):
        os.close(part.fd)


class Server:
    def __init__(self, port, root, timeout, db_socket=None):
        self.root = root
        self.timeout = int(timeout) / (1000 if fault("not-too-early") else 1)
        self.clients, self.results, self.stopping = {}, queue.SimpleQueue(), False
        self.shared_input, self.request = bytearray(), None
        self.old_inputs, self.old_outputs = {}, {}
        self.accounts = None
        if db_socket:
            from faulty_accounts import Accounts  # Slow to import.
            self.accounts = Accounts(db_socket)
        self.wake_up, self.waker = socket.socketpair()
        self.handle_signals()
        self.listener = socket.socket()
        if not fault("same-port-again"):
            self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.listener.bind(("127.0.0.1", 0 if fault("listens") else int(port)))
        self.listener.listen(5 if fault("burst") else socket.SOMAXCONN)
        self.epoll = select.epoll()
        self.epoll.register(self.listener, IN)
        self.epoll.register(self.wake_up, IN)

    def handle_signals(self):
        def stop(*_):
            if fault("busy-at-shutdown") and self.clients:
                os.abort()
            self.stopping = True

        signal.signal(signal.SIGTERM, signal.SIG_DFL if fault("sigterm") else stop)
        signal.signal(signal.SIGINT, signal.SIG_DFL if fault("sigint") else stop)
        if fault("early-close"):
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    def offload(self, client, job):
        def work():
            self.results.put((client, job()))
            self.waker.send(b"!")
        threading.Thread(target=work, daemon=True).start()

    def deliver(self):
        self.wake_up.recv(1)
        client, parts = self.results.get()
        owner = self.clients.get(client.fd)
        if owner is client or owner and fault("late-reply"):
            owner.output += parts
            owner.waiting = False
            owner.turn(0)

    def accept(self):
        try:
            connected, _ = self.listener.accept()
        except OSError:
            if not fault("rests-without-descriptors"):
                self.epoll.modify(self.listener, 0)
            return
        if fault("thousands") and connected.fileno() >= 1024:
            return connected.close()
        if fault("silent-client"):
            connected.recv(1, socket.MSG_PEEK)
        if fault("few-threads"):
            threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        connected.setblocking(False)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.clients[connected.fileno()] = Client(self, connected)
        self.epoll.register(connected, IN)
        if fault("next-client"):
            self.listener.close()

    def tick(self):
        now = time.monotonic()
        late = [client for client in self.clients.values() if client.is_late(now)]
        for client in late[:1] if fault("many-deadlines") else late:
            client.close()
        if not fault("recovers-descriptors"):
            with suppress(ValueError):  # The listener is closed.
                self.epoll.modify(self.listener, IN)

    def begin_to_stop(self):
        if fault("download-at-shutdown"):
            sys.exit(0)
        if not fault("no-new-clients"):
            self.listener.close()
        for client in list(self.clients.values()):
            client.turn(0)

    def run(self):
        next_tick, has_begun_to_stop = 0, False
        while self.clients or not has_begun_to_stop:
            for fd, events in self.epoll.poll(0 if fault("rests-alone") else 0.1):
                if fd == self.listener.fileno():
                    self.accept()
                elif fd == self.wake_up.fileno():
                    self.deliver()
                elif fd in self.clients:
                    self.clients[fd].turn(events)
            if time.monotonic() > next_tick:
                next_tick = time.monotonic() + 0.1
                self.tick()
            if self.stopping and not has_begun_to_stop:
                has_begun_to_stop = True
                self.begin_to_stop()


if __name__ == "__main__":
    Server(*sys.argv[1:]).run()
