"""Opens every kind of report.html in a real browser."""
import csv
import json
import re
import unittest
from urllib.request import urlopen

from browser import Browser
from support import ROOT, WeftTest

HOSTILE = "</script><img src=x onerror=alert(1)>{{title}}<!--"
FABRIC = {"kind": "leaf-spine", "leaves": 4, "spines": 2, "hosts_per_leaf": 2}
TRAINING = {"name": "train", "kind": "allreduce", "size": "2MiB", "iterations": 4,
            "compute": "100us"}
LOSSY = {"kind": "ber", "link": ["leaf1", "spine0"], "ber": 1.3e-3, "at": "200us"}

# For each canvas, how many of its pixels have a colour, which axes and text do not.
COLOURED_PIXELS = """[...document.querySelectorAll('canvas')].map((canvas) => {
  const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) {
    const channels = [data[i], data[i + 1], data[i + 2]];
    count += data[i + 3] > 100 && Math.max(...channels) - Math.min(...channels) > 40;
  }
  return count;
})"""
MAP = "describedBy(document.querySelector('.map'))"
MAP_PICTURE = "document.querySelector('.map canvas').toDataURL()"


class Report(WeftTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def scenario(self, **keys):
        keys = {"platform": "spectrum-x", "topology": FABRIC, "jobs": [TRAINING], **keys}
        return self.write("scenario.json", json.dumps(keys))

    def show(self, *command, out="out", exits=(0,), width=1280):
        """Opens the command's page, and checks what holds for every page."""
        self.weft(*command, "--out", out, exits=exits)
        path = self.folder / out / "report.html"
        self.assertLess(path.stat().st_size, 3e6)
        self.browser.open(path, width)
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual([url for url in self.browser.requests() if not url.startswith("data:")],
                         [path.resolve().as_uri()])
        for pixels in self.browser.evaluate(COLOURED_PIXELS):
            self.assertGreater(pixels, 5)
        self.assertTrue(self.text("#section-0 h3"))
        self.assertNotRegex(self.text("main"), r"\b(nan|NaN|inf|undefined)\b")
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)

    def text(self, selector):
        return self.browser.evaluate(f"document.querySelector({selector!r}).innerText")

    def charts(self):
        return dict(self.browser.evaluate("""[...document.querySelectorAll('.chart')].map(
            (figure) => [figure.querySelector('canvas').ariaLabel, describedBy(figure)])"""))

    def click(self, selector, across=0.5):
        box = self.browser.evaluate(f"""{{
            const target = document.querySelector({selector!r});
            target.scrollIntoView({{block: 'center'}});
            target.getBoundingClientRect().toJSON()}}""")
        self.browser.mouse(box["x"] + across * box["width"], box["y"] + box["height"] / 2, True)

    def hover(self, cell):
        """The details of the map's cell of that name."""
        self.browser.mouse(*self.browser.evaluate(f"""{{
            const canvas = document.querySelector('.map canvas');
            canvas.scrollIntoView({{block: 'center'}});
            const spec = {MAP}, {{x, y, width}} = canvas.getBoundingClientRect();
            const cell = new MapGeometry(spec, width).cells[spec.cells.indexOf({json.dumps(cell)})];
            [x + cell.x + cell.width / 2, y + cell.y + cell.height / 2]}}"""))
        return self.text(".map .tip")

    def test_a_training_step_is_drawn_for_each_stage(self):
        job = dict(name="train", kind="training", model="llama-3-8b", sequence=4096, tp=2, pp=4,
                   global_batch=4, sharding="zero1")
        serve = dict(name="serve", kind="inference", model="llama-3-8b", prompt=64, prefill=0,
                     decode=2, rate=1, requests=2)
        servers = dict(kind="rail", gpu="h100", servers=4, gpus_per_server=2, spines=1)
        self.show("run", self.scenario(topology=servers, jobs=[job, serve], engine="flow"))
        for title in "A step of train in each pipeline stage", "Where a step of train goes":
            self.assertIn(title, self.charts())
        for part in "MFU", "Memory on each GPU", "Transfer, p99", "Time to the first token":
            self.assertIn(part, self.text("main"))

    def test_the_verdict_gives_time_cause_and_cost(self):
        self.show("run", self.scenario(faults=[LOSSY], cost={"gpus": 1000, "gpu_hour": 2}))
        job = json.loads((self.folder / "out/results.json").read_text())["jobs"]["train"]
        ratio = job["time_us"] / job["ideal_us"]
        verdict = self.text("#section-0")
        self.assertIn(f"train took {ratio:.2f}× its ideal time", verdict)
        self.assertRegex(verdict, "lossy link between (leaf1 and spine0|spine0 and leaf1)")
        cost = re.search(r"Cost of the gap\s+\$([\d,]+)", verdict)[1].replace(",", "")
        later = job["iterations_us"][1:]  # the fault begins in the first
        gap = sum(later) / len(later) / (job["ideal_us"] / 4) - 1
        self.assertAlmostEqual(int(cost) / (1000 * 2 * 24 * gap), 1, delta=0.001)
        self.assertEqual(self.text(".layers [aria-pressed=true]"), "Uncorrectable")
        charts = self.charts()
        for title in ("Throughput", "Senders' rates", "Deepest queues", "Pre-FEC BER",
                      "Collectives of train"):
            self.assertEqual([mark["at"] for mark in charts[title]["xMarks"]], [200])
        for chart in charts.values():
            self.assertTrue(chart["x"]["unit"] or chart["y"]["unit"] or chart["y"]["logarithmic"])

    def test_the_verdict_prices_an_outage_once(self):
        outage = {"kind": "link-down", "link": ["host1", "leaf0"], "at": "10.01ms", "for": "50ms"}
        prices = []
        for iterations in 15, 45:
            job = {"kind": "allreduce", "size": "1MB", "compute": "10ms", "iterations": iterations}
            self.show("run", self.scenario(jobs=[job], faults=[outage],
                                           cost={"gpus": 1000, "gpu_hour": 3600}))
            found = re.findall(r"Cost (?:of the gap|once)\s+\$([\d,.]+)", self.text("#section-0"))
            prices.append([float(price.replace(",", "")) for price in found])
        for daily, once in prices:
            self.assertLess(daily, 0.01 * 86.4e6)
            self.assertGreater(once, 50)
            self.assertAlmostEqual(once, prices[0][1], delta=1)

    def test_the_slider_and_the_layers_change_the_map(self):
        self.show("run", self.scenario(faults=[LOSSY]))
        whole = self.browser.evaluate(MAP_PICTURE)
        self.click(".map .track input", 0)
        self.assertNotEqual(self.browser.evaluate(MAP_PICTURE), whole)
        self.assertRegex(self.hover("spine0"), r"Errors\s+0\b")
        self.click(".map .whole")
        self.assertEqual(self.browser.evaluate(MAP_PICTURE), whole)
        self.click(".layers button")
        self.assertNotEqual(self.browser.evaluate(MAP_PICTURE), whole)

    def test_the_map_and_the_charts_agree_with_the_ports_table(self):
        self.show("run", self.scenario(
            platform="roce-ecmp", topology={"kind": "star", "hosts": 9},
            jobs=[{"kind": "incast", "to": 8, "size": "1MB"}],
            probes=[{"queue": ["leaf0", "host8"]}]))
        ports = self.rows("out/ports.csv")
        deepest = max(int(port["peak_queue_bytes"]) for port in ports)
        shown = re.search(r"Queue\s+([\d.]+) MB\s+at leaf0's port to host8", self.hover("host8"))
        self.assertAlmostEqual(float(shown[1]) * 1e6, deepest, delta=0.06e6)
        charts = self.charts()
        for title in ("Deepest queues", "Queue"):
            self.assertAlmostEqual(max(charts[title]["curves"][0]["y"]) / deepest, 1, places=4)
        curve, sent, start = charts["Throughput"]["curves"][0], 0, 0
        for middle, gbps in zip(curve["x"], curve["y"]):
            sent += gbps * 2 * (middle - start) * 125
            start += 2 * (middle - start)
        by_hosts = sum(int(port["tx_bytes"]) for port in ports if port["node"] != "leaf0")
        self.assertAlmostEqual(sent / by_hosts, 1, places=2)

    def test_the_straggler_is_among_the_ranks_shown(self):
        scenario = self.scenario(topology={**FABRIC, "spines": 8, "hosts_per_leaf": 8},
                                 jobs=[{**TRAINING, "size": "256KiB", "compute": "300us"}],
                                 faults=[{"kind": "host-slow", "host": 13, "factor": 0.5}])
        for command in (("run", scenario), ("diagnose", "run")):
            self.show(*command, out=command[0])
            rows = self.charts()["Collectives of train"]["categories"]
            self.assertEqual([row for row in rows if "straggler" in row],
                             ["straggler ▶ rank 13, host13"])

    def test_names_stay_text(self):
        switch = "<img src=x onerror=alert(2)>"
        links = [["host0", switch], ["host1", "b"], ["host2", "c"], [switch, "b"], ["b", "c"]]
        scenario = self.scenario(
            name=HOSTILE, topology={"kind": "custom", "links": links},
            jobs=[{**TRAINING, "name": HOSTILE}], variants={HOSTILE: {}, "other": {"seed": 2}},
            faults=[{**LOSSY, "name": HOSTILE, "link": [switch, "b"]}])
        for command in (("compare", scenario), ("run", scenario), ("diagnose", "run")):
            self.show(*command, out=command[0])
            self.assertIn(HOSTILE, self.text("main"))
            if command[0] != "compare":
                self.assertIn(switch, self.hover(switch))
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)
            self.assertNotIn("<img", (self.folder / command[0] / "report.html").read_text())

    def test_each_plane_has_a_panel_and_a_curve(self):
        self.show("run", self.scenario(platform="mrc", topology={**FABRIC, "planes": 4}), width=600)
        planes = [f"Plane {plane}" for plane in range(4)]
        self.assertEqual(self.browser.evaluate(MAP)["panels"], planes)
        curves = self.charts()["Throughput of each plane"]["curves"]
        self.assertEqual([curve["name"] for curve in curves], planes)

    def test_a_large_fabric_is_grouped_by_leaf_and_pod(self):
        self.show("run", self.scenario(topology={"kind": "fat-tree", "k": 22},
                                       jobs=[{"kind": "permutation", "size": "20KB"}]))
        spec = self.browser.evaluate(MAP)
        self.assertEqual([box["label"] for box in spec["boxes"] if box["row"] == 2],
                         [f"pod {pod}" for pod in range(22)])
        self.assertEqual(len(spec["cells"]), 121 + 3 * 242)
        self.assertIn("Load", self.hover("hosts of leaf100"))
        for query, tip, status in (("HOST1105", "hosts of leaf100", ""),
                                   ("link [leaf100, spine99]", "↔", ""),
                                   ("leaf100 core0", "leaf100", "no link between"),
                                   ("leaf999", "", "No device")):
            self.browser.evaluate(f"""{{const field = document.querySelector('.search');
                field.value = {query!r}; field.dispatchEvent(new Event('input'))}}""")
            self.assertIn(tip, self.text(".map .tip"))
            self.assertRegex(self.text(".map .status"), status or "^$")

    def test_a_job_that_does_not_finish_says_why(self):
        self.show("run", self.scenario(until="150us"), exits=(3,))
        self.assertIn("train did not finish", self.text("#section-0"))

    def test_the_page_is_the_same_for_any_threads_and_spares_other_files(self):
        scenario = self.scenario(faults=[LOSSY])
        pages = []
        for threads in (1, 2):
            done = self.weft("run", scenario, "--threads", threads, "--out", "out")
            self.assertIn("out/report.html", done.stderr)
            pages.append((self.folder / "out/report.html").read_bytes())
        self.assertEqual(pages[0], pages[1])
        self.assertIn(b"Released under the MIT License", pages[0])
        own = self.write("mine/report.html", "<!DOCTYPE html>\n<p>mine")
        self.weft("run", scenario, "--out", "mine", exits=(2,))
        self.assertEqual(own.read_text(), "<!DOCTYPE html>\n<p>mine")

    def test_real_counters_without_cabling(self):
        port = "/sys/class/infiniband/mlx5_0/ports/1"
        dumps = [self.write(f"{n}.txt", f"{port}/rate:400 Gb/sec (4X NDR)\n"
                                        f"{port}/counters/port_xmit_data:{n * 25 * 10**9}\n"
                                        f"{port}/counters/port_rcv_errors:{n * 7}\n")
                 for n in (1, 2, 3)]
        self.show("diagnose", dumps[0])
        self.assertEqual(self.text(".layers").split(), ["Traffic", "Errors"])
        self.show("diagnose", *dumps[:2], "--interval", "10s")
        self.assertRegex(self.hover("mlx5_0 1"), r"Load\s+20%\s+Errors\s+7")
        self.assertEqual(self.text("#section-0 h3"), "A lossy link at mlx5_0 port 1")
        self.assertIn("Finding 1", self.text(".map .tip"))
        self.show("diagnose", *dumps)
        self.assertIn("at unknown times", self.text("#section-0"))
        self.assertEqual(self.charts(), {})

    def test_a_slightly_slow_host_has_one_account(self):
        self.show("run", ROOT / "examples/training.yaml",
                  "--set", "faults=[{kind: host-slow, host: 13, factor: 0.95}]")
        self.assertIn("host13", self.text("#section-0 h3"))
        self.assertIn("rank 13 of the whole job", self.text("#section-0"))
        self.assertIn("host13", self.text("#section-0 .warning"))
        title, = (title for title in self.charts() if title.startswith("Collectives"))
        self.assertRegex(" ".join(self.charts()[title]["categories"]),
                         r"straggler ▶ rank \d of train/[\w-]+, host13")

    def test_a_straggler_that_telemetry_cannot_show_is_not_denied(self):
        self.show("run", ROOT / "examples/failure.yaml", "--set", "jobs.train.size=16MiB")
        host = re.search(r"The straggler was (host\d+)", self.text("#section-0"))[1]
        self.assertIn(f"{host} held up the rest of train", self.text("main"))
        self.assertNotIn("stands out", self.text("main"))

    def test_a_drained_link_is_drawn_from_then_on(self):
        drain = {"uncorrectable": 10, "poll": "100us", "delay": "1ms"}
        self.show("run", self.scenario(faults=[LOSSY], jobs=[{**TRAINING, "iterations": 8}],
                                       drain=drain))
        self.click("#section-0 a.place")
        self.assertIn("It was drained", self.text(".map .tip"))
        for across, drained in (0, False), (0.99, True):
            self.click(".map .track input", across)
            for part in ".map .tip", ".map .events":
                self.assertEqual("drained" in self.text(part), drained)

    def test_an_extrapolated_run_is_dated_by_its_whole_clock(self):
        self.show("run", ROOT / "examples/long-job.yaml", "--extrapolate")
        onset = re.search(r"slow link between .*, from ([\d.]+) ms", self.text("main"))
        self.assertAlmostEqual(float(onset[1]), 400, delta=1)
        self.assertIn("400 ms: link [leaf0, spine1]", self.text(".map .events"))
        end = json.loads((self.folder / "out/results.json").read_text())["jobs"]["train"]["time_us"]
        last = self.saved_rows("Throughput")[-1]
        self.assertAlmostEqual(float(last["Time (us)"]) / end, 1, places=3)

    def test_two_links_that_fail_together_have_a_mark_each(self):
        faults = [{"kind": "link-down", "link": link, "at": "150us"}
                  for link in (["leaf0", "spine0"], ["leaf2", "spine0"])]
        scenario = self.scenario(faults=faults, switch={"convergence": "10us"})
        for command in (("run", scenario), ("diagnose", "run")):
            self.show(*command, out=command[0])
            titles = self.browser.evaluate(
                "[...document.querySelectorAll('.mark')].map((mark) => mark.title)")
            both, = (title for title in titles if "leaf0" in title)
            self.assertEqual(re.findall(r"\[.*?\]", both), ["[leaf0, spine0]", "[leaf2, spine0]"])

    def saved_rows(self, title):
        text = self.browser.evaluate(f"chartCsv({json.dumps(self.charts()[title])})")
        return list(csv.DictReader(text.splitlines()))

    def test_a_comparison_marks_its_winner_and_can_be_saved_and_copied(self):
        self.show("compare", self.scenario(variants={"=1+1": {"platform": "tcp"},
                                                     'a, "b"': {"platform": "mrc"}}))
        self.assertEqual(self.text("td .good"), 'a, "b"')
        self.assertNotIn("data_packets", self.text("main"))
        self.browser.evaluate("""var saved = [], copied;
            HTMLAnchorElement.prototype.click = function() {
                saved.push([this.download, this.href]) };
            navigator.clipboard.writeText = (text) => copied = text;
            document.querySelectorAll('.tools button').forEach((button) => button.click())""")
        saved = {name: urlopen(url).read() for name, url in self.browser.evaluate("saved")}
        self.assertTrue(saved["job-time.png"].startswith(b"\x89PNG"))
        rows = list(csv.DictReader(saved["job-time.csv"].decode("utf-8-sig").splitlines()))
        self.assertEqual([row["Name"] for row in rows], ["'=1+1", 'a, "b"'])
        for row, run in zip(rows, self.rows("out/runs.csv")):
            self.assertAlmostEqual(float(row["Time (us)"]) / float(run["time_us"]), 1, places=4)
        self.assertEqual(self.browser.evaluate("copied"), "--set platform=mrc")

    def test_a_comparison_over_a_number_has_curves(self):
        sizes = self.write("sizes.txt", "1000 0\n10000 60\n300000 100\n")
        job = {"name": "web", "kind": "poisson", "load": 0.1, "duration": "200us",
               "sizes": sizes.name}
        self.show("compare", self.scenario(jobs=[job]), "--vary", "jobs.web.load=0.6,0.2,40%",
                  "--vary", "platform=mrc,spectrum-x")
        charts = self.charts()
        self.assertEqual([(curve["name"], curve["x"])
                          for curve in charts["P99 flow slowdown by jobs.web.load"]["curves"]],
                         [("mrc", [0.2, 0.4, 0.6]), ("spectrum-x", [0.2, 0.4, 0.6])])
        self.assertEqual(len(charts["Slowdown by flow size"]["curves"]), 6)
        self.assertNotIn("$", self.text("main"))

    def test_the_pages_for_planning(self):
        other = {"name": HOSTILE, "kind": "shift", "by": 2, "size": "4MB"}
        scenario = self.scenario(name=HOSTILE, jobs=[TRAINING, other])
        for command in (("check",), ("design", "--planes", 2), ("availability", "--samples", 1),
                        ("compare", "--neighbours")):
            self.show(*command, scenario, out=command[0])
            self.assertTrue(self.charts())
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_the_pages_of_lab_and_tune(self):
        self.show("lab", "incast", out="lab")
        self.assertIn("incast", self.text("main"))
        scenario = self.scenario(platform="roce-ecmp",
                                 jobs=[{"kind": "incast", "to": 0, "size": "1MB"}])
        self.show("tune", scenario, "--budget", 30, out="tune")
        self.assertTrue(self.charts())


if __name__ == "__main__":
    unittest.main()
