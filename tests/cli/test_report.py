"""Opens every kind of report.html in a real browser."""
import json
import re
import unittest

from browser import Browser
from support import WeftTest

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
        self.assertEqual(self.text(".layers [aria-pressed=true]"), "Errors")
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
        self.click(".map input", 0)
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

    def test_the_pages_of_lab_and_tune(self):
        self.show("lab", "incast", out="lab")
        self.assertIn("incast", self.text("main"))
        scenario = self.scenario(platform="roce-ecmp",
                                 jobs=[{"kind": "incast", "to": 0, "size": "1MB"}])
        self.show("tune", scenario, "--budget", 30, out="tune")
        self.assertTrue(self.charts())


if __name__ == "__main__":
    unittest.main()
