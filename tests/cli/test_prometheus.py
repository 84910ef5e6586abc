"""`weft diagnose --prometheus`, against a real Prometheus and against servers that misbehave."""
import http.server
import json
import os
import socket
import subprocess
import threading
import time
import unittest
import urllib.request
from unittest import mock

from support import WeftTest
from test_diagnosis import FABRIC, INCAST, LINK, TRAIN

START = 1_700_000_000
ERRORS = "node_infiniband_symbol_error_total"


def answer(**hosts):
    return {"status": "success", "data": {"resultType": "matrix", "result": [
        {"metric": {"__name__": ERRORS, "instance": f"{host}:9100", "device": "mlx5_0",
                    "port": "1"},
         "values": [[START + at, str(count)] for at, count in samples]}
        for host, samples in hosts.items()]}}


class PrometheusTest(WeftTest):
    def diagnosis(self, *args):
        return json.loads(self.weft("diagnose", *args, "--json").stdout)

    def ask(self, url, *args, start=START, exits=(0,)):
        return self.weft("diagnose", "--prometheus", url, "--from", start, "--to", start + 100,
                         "--json", *args, exits=exits)


class RealServer(PrometheusTest):
    def serve(self, files, *flags):
        for name in files:
            subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", name, "data"],
                           cwd=self.folder, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        server = subprocess.Popen(
            ["prometheus", f"--config.file={self.write('empty.yml', '{}')}",
             "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y",
             f"--web.listen-address={address}", *flags],
            cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                direct.open(f"http://{address}/-/ready").close()
                return f"http://{address}"
            except OSError:
                time.sleep(0.1)
        self.fail("Prometheus did not start")

    def test_an_exported_run_gives_the_diagnosis_of_its_telemetry(self):
        runs = [{"faults": [{"kind": "ber", "link": LINK, "ber": 1.5e-3, "at": "400us"}]},
                {"faults": [{"kind": "maintenance", "switch": "spine2", "at": "400us"}]},
                {"faults": [{"kind": "host-slow", "host": 6, "factor": 0.5, "at": "100us"}]},
                {"platform": "roce-ecmp", "jobs": [{"kind": "permutation", "size": "8MB"}]},
                {"jobs": [INCAST]}, {}]
        for index, keys in enumerate(runs):
            scenario = {"platform": "spectrum-x", "topology": FABRIC, "jobs": [TRAIN],
                        "telemetry": {"samples": 24}} | keys
            self.weft("run", self.write("in.yaml", json.dumps(scenario)), "--out", index)
            self.weft("metrics", index, "--start", START + 10_000 * index, "--out", index)
        # So few samples in one answer make weft ask for each run in pieces.
        url = self.serve([f"{index}/metrics.om" for index in range(len(runs))],
                         "--query.max-samples=8000")
        for index, keys in enumerate(runs):
            with self.subTest(keys):
                own = self.diagnosis(index)
                fetched = json.loads(self.ask(url, start=START + 10_000 * index).stdout)
                self.assertEqual(bool(own["findings"]), bool(keys))
                for part in "findings", "answers", "ports":
                    self.assertEqual(fetched[part], own[part])
        self.assertIn("no sample", self.ask(url, start=START - 1000, exits=(2,)).stderr)

    def test_node_exporters_series_keep_their_own_times(self):
        self.write("nodes.om", "".join(
            f'{ERRORS}{{instance="dgx{host}:9100",device="mlx5_0",port="1"}} '
            f"{max(at - 45, 0) * 10 * host} {START + at + 4 * host}\n"
            for host in (0, 1) for at in range(0, 91, 15)) + "# EOF\n")
        url = self.serve(["nodes.om"])
        diagnosis = json.loads(self.ask(url).stdout)
        found, = diagnosis["findings"]
        self.assertEqual((found["where"], found["since_us"]), (["dgx1", "mlx5_0/1"], 45e6))
        self.assertEqual(diagnosis["ports"][1]["per_second"]["symbol_error"], 5)
        only = self.weft("diagnose", "--prometheus", url, "--from", "2023-11-14T23:13:00+01:00",
                         "--to", "2023-11-14 22:20", "--match", 'instance=~"dgx0.*"')
        self.assertIn("No findings", only.stdout)
        self.assertIn("check --match", self.ask(url, "--match", "a=b=", exits=(2,)).stderr)


class OtherServers(PrometheusTest):
    def serve(self, reply):
        """`reply` takes the number of the request and its headers, and gives a status and JSON."""
        self.requests = 0
        test = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                test.requests += 1
                status, body = reply(test.requests, self.headers)
                try:
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())
                except ConnectionError:
                    pass  # weft has stopped waiting

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    def test_a_busy_server_is_asked_again(self):
        url = self.serve(lambda n, _: (503, {}) if n < 3 else (200, answer(a=[(0, 0), (9, 5)])))
        self.assertEqual(json.loads(self.ask(url).stdout)["findings"][0]["cause"], "lossy-link")

    def test_a_server_that_is_down_slow_or_no_prometheus_is_named(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            self.assertIn("cannot reach it",
                          self.ask(f"127.0.0.1:{deaf.getsockname()[1]}", exits=(2,)).stderr)
        for reply, words in ((lambda *_: (time.sleep(1), (200, {}))[1], "raise --timeout"),
                             (lambda *_: (200, "a page"), "not Prometheus's"),
                             (lambda *_: (302, {}), "HTTP 302")):
            self.assertIn(words,
                          self.ask(self.serve(reply), "--timeout", "300ms", exits=(2,)).stderr)

    def test_credentials_are_sent_and_never_shown(self):
        def guarded(_, headers):
            given = headers["Authorization"]
            if given in ("Basic b3BzOnNlc2FtZQ==", "Bearer sesame"):
                return 200, answer(a=[(0, 0), (9, 5)]) | {"warnings": [given]}
            return (422, {"error": f"wrong1 in {given}"}) if given else (401, {})

        host = self.serve(guarded)
        self.assertIn("WEFT_PROMETHEUS_TOKEN", self.ask(host, exits=(2,)).stderr)
        outputs = [self.ask(f"http://ops:sesame@{host}", "--out", "out"),
                   self.ask(f"http://ops:wrong1@{host}", exits=(2,)),
                   self.weft("diagnose", f"--promethus=http://ops:sesame@{host}", exits=(2,)),
                   *(self.weft("diagnose", f"{start}ops:sesame@{host}", exits=(2,))
                     for start in ("http://", "HTTP://", "", "a=http://"))]
        with mock.patch.dict(os.environ, WEFT_PROMETHEUS_TOKEN="sesame"):
            outputs.append(self.ask(host))
        shown = "".join(done.stdout + done.stderr for done in outputs) + str(self.contents("out"))
        for secret in "sesame", "wrong1", "b3BzOn":
            self.assertFalse(secret in shown, secret)


class SavedAnswers(PrometheusTest):
    def test_a_host_that_was_scraped_later_keeps_its_errors(self):
        saved = answer(a=[(0, 0), (30, 0), (60, 0)], b=[(600, 7), (630, 907)])
        found, = self.diagnosis(self.write("q.json", json.dumps(saved, indent=1)))["findings"]
        self.assertEqual((found["where"][0], found["since_us"]), ("b", 600e6))

    def test_a_drivers_own_name_for_errors_withholds_the_no(self):
        counts = {"node_ethtool_port_crc_faults": 70, "node_ethtool_tx_prio3_pause": 0,
                  "node_ethtool_rx_symbol_err_phy": 0}
        saved = {"status": "success", "data": {"resultType": "vector", "result": [
            {"metric": {"__name__": name, "device": "eth0"}, "value": [START, str(count)]}
            for name, count in counts.items()]}}
        text = "".join(f'{name}{{device="eth0"}} {count}\n' for name, count in counts.items())
        for content in json.dumps(saved), text:
            diagnosis = self.diagnosis(self.write("a", content))
            self.assertEqual([diagnosis["answers"][n]["known"] for n in (2, 4)], [False, True])

    def test_rates_and_errors_are_refused_with_their_cause(self):
        rates = answer(a=[(0, 0.5)])
        del rates["data"]["result"][0]["metric"]["__name__"]
        for saved, words in ((rates, "rate()"),
                             ({"status": "error", "errorType": "x", "error": "bad"}, '"bad"')):
            self.assertIn(words, self.weft("diagnose", self.write("q", json.dumps(saved)),
                                           exits=(2,)).stderr)


if __name__ == "__main__":
    unittest.main()
