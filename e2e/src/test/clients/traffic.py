"""traffic.py BOX PAUSE_MILLIS: makes requests until /stop exists, and then writes /report."""
import http.client, json, os, socket, ssl, sys, threading, time

box, pause = sys.argv[1], int(sys.argv[2]) / 1000
tls = ssl.create_default_context()
report = {'requests': 0, 'failures': {}, 'slowest': 0}
lock = threading.Lock()


def connect(host, port, address):
    connection = http.client.HTTPConnection(host, port, timeout=10)
    connection.sock = socket.create_connection((address or host, port), 10)
    if port == 443:
        connection.sock = tls.wrap_socket(connection.sock, server_hostname=host)
    return connection


def keep_asking(host, port, keep=False, address=None, body=None):
    connection = None
    while not os.path.exists('/stop'):
        begun, failure = time.monotonic(), None
        try:
            connection = connection or connect(host, port, address)
            connection.request('POST' if body else 'GET', '/', body, {'X-Box': box, 'Host': host})
            reply = connection.getresponse()
            text = reply.read()
            failure = None if reply.status == 200 else f'{reply.status} {text}'
        except (OSError, http.client.HTTPException) as error:
            failure = repr(error)
        if connection and (failure or not keep):
            connection.close()
            connection = None
        with lock:
            report['requests'] += 1
            report['slowest'] = max(report['slowest'], int((time.monotonic() - begun) * 1000))
            if failure:
                report['failures'][time.time_ns()] = f'{host}:{port} {failure}'
        time.sleep(pause)


clients = [threading.Thread(target=keep_asking, args=place, kwargs=how) for place, how in [
    (('keyed.test', 443), {'keep': True, 'body': bytes(100_000)}),
    (('keyed.test', 443), {'address': socket.gethostbyname('keyed.test')}),  # never looks it up again
    (('plain.test', 443), {}),
    (('plain.test', 80), {}),
]]
for client in clients:
    client.start()
for client in clients:
    client.join()
with open('/report.new', 'w') as file:
    json.dump(report, file)
os.rename('/report.new', '/report')
