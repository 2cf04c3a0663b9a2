"""flood.py KIND: abuses the proxy for a few seconds. Follows the Python of Scripts.HTTP_2."""
import contextlib, itertools, os, resource, sys, time

resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
context = ssl.create_default_context()
ssl.create_default_context = lambda: context  # Reading the roots takes longer than a handshake.
GET = b'GET / HTTP/1.1\r\nHost: silent.test\r\n\r\n'


def for_seconds(seconds):
    """Or with None, until /enough exists."""
    end = time.monotonic() + (seconds or 0)
    goes_on = lambda _: time.monotonic() < end if seconds else not os.path.exists('/enough')
    return itertools.takewhile(goes_on, itertools.count())


def many(count, make):
    made = []
    for number in range(count):
        with contextlib.suppress(OSError):
            made.append(make(number))
    return made


def connect(host, port):
    s = socket.socket()
    s.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    s.connect((host, port))
    return s


def blast(sockets, data, seconds=6):
    """Sends as much of it on each as the proxy takes, and reads nothing."""
    left = {s: memoryview(data(s) if callable(data) else data) for s in sockets}
    for s in left:
        s.setblocking(False)
    for _ in for_seconds(seconds):
        for s, rest in left.items():
            with contextlib.suppress(OSError):
                left[s] = rest[s.send(rest[:1 << 18]):] if rest else rest
        time.sleep(0.01)


def frame(kind, flags, stream, data):
    return len(data).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + data


def request(stream, more=b''):
    return frame(1, 5, stream, b'\x82\x87\x84\x01\x0bsilent.test' + more)


def query(number):
    name = b''.join(b'\x3c' + str(number).zfill(60).encode() for _ in range(4))
    return b'\0\1\1\0\0\1\0\0\0\0\0\0' + name + b'\4test\0\0\1\0\1'


def hello(host):
    out = ssl.MemoryBIO()
    with contextlib.suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), out, server_hostname=host).do_handshake()
    return out.read()


def connections():
    blast(many(9000, lambda _: connect('silent.test', 443)), b'\x16')


def handshakes():
    hellos = dict(many(6000, lambda n: (connect(f'h{n}.denied.test', 443), hello(f'h{n}.denied.test'))))
    blast(hellos, hellos.get, 10)


def hellos():
    blast(many(7000, lambda _: connect('silent.test', 443)), (b'\x16\3\1\x3f\0\1\0\xff\0' + bytes(0x3efc)) * 4)


def names():
    for wave in 'ab':
        many(2200, lambda n: connect(f'{wave}{n}.unknown.test', 80).sendall(b'GET / HTTP/1.0\r\n\r\n'))
        time.sleep(3)


def dns():
    udp = socket.socket(type=socket.SOCK_DGRAM)
    for number in for_seconds(5):
        udp.sendto(query(number), ('198.18.0.1', 53))
    queries = b''.join(len(query(n)).to_bytes(2) + query(n) for n in range(20_000))
    blast(many(500, lambda _: connect('198.18.0.1', 53)), queries)


def resets():
    frames = b''.join(request(n) + frame(3, 0, n, b'\0\0\0\x08') for n in range(1, 20_000, 2))
    blast(many(300, lambda _: H2('silent.test').s), frames)
    blast([H2('silent.test').s], frames)


def streams():
    # A field of 4,000 bytes goes into the table, and each byte after that repeats it.
    frames = request(1, b'\x40\1x\x7f\xa1\x1e' + b'y' * 4000) + b''.join(request(n, b'\xbe' * 28) for n in range(3, 500, 2))
    blast(many(100, lambda _: H2('silent.test').s), frames)


def heads():
    blast(many(100, lambda _: connect('silent.test', 80)), GET[:-2] + b' \r\n' * 120_000, 2)
    blast(many(3000, lambda _: connect('silent.test', 80)), GET[:-2] + (b'a:' + b'b' * 120 + b'\r\n') * 990)


def replies():
    blast(many(2000, lambda _: connect('wordy.test', 80)), GET.replace(b'silent', b'wordy'))


def unread_refusals():
    head = b'\x02\4HEAD\x86\x84\x01\x0aother.test'
    frames = b''.join(frame(1, 4, n, head) + frame(0, 1, n, b'') for n in range(1, 2_000_000, 2))
    blast([connect('silent.test', 80)], b'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n' + frame(4, 0, 0, b'') + frames, 12)


def pipelines():
    blast(many(500, lambda _: connect('silent.test', 80)), GET * 30_000)


def downloads():
    blast(many(1500, lambda _: connect('endless.test', 80)), GET.replace(b'silent', b'endless'), None)


def streamed_downloads():
    frames = b''.join(request(n).replace(b'silent', b'stream') for n in range(1, 400, 2))
    blast(many(3, lambda _: H2('stream.test').s), frames, None)


globals()[sys.argv[1]]()
