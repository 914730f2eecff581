"""Drives the kernel through jupyter_client, as JupyterLab and nbconvert do."""

import os
import signal
import time
import unittest

import zmq
from jupyter_client.manager import start_new_kernel
from jupyter_client.session import Session

TIMEOUT = 60
PKG = "github.com/coinbet/coinbet/pkg/"


class Protocol(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.manager, cls.client = start_new_kernel(kernel_name="coinbet")

    @classmethod
    def tearDownClass(cls):
        cls.client.stop_channels()
        cls.manager.shutdown_kernel()

    def outputs(self, request):
        """Yields a request's (type, content) pairs until the kernel is idle."""
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                return
            if message["msg_type"] not in ("status", "execute_input"):
                yield message["msg_type"], message["content"]

    def reply(self, request):
        while True:
            message = self.client.get_shell_msg(timeout=TIMEOUT)
            if message["parent_header"]["msg_id"] == request:
                return message["content"]

    def value(self, code):
        request = self.client.execute(code)
        outputs = dict(self.outputs(request))
        self.assertEqual(self.reply(request)["status"], "ok", outputs)
        return outputs.get("execute_result", {}).get("data", {}).get("text/plain")

    def interrupt(self, code, how=None, after=1):
        """Interrupts a cell after its first outputs, which must come while it runs."""
        request = self.client.execute(code)
        outputs = self.outputs(request)
        first = [next(outputs) for _ in range(after)]
        self.assertNotIn("error", dict(first))
        started = time.monotonic()
        (how or self.manager.interrupt_kernel)()
        self.assertEqual(self.reply(request)["ename"], "interrupted")
        print(f"stopped in {time.monotonic() - started:.2f} s", end=" ", flush=True)
        return [*first, *outputs]

    def connect(self, kind, port):
        socket = zmq.Context.instance().socket(kind)
        self.addCleanup(socket.close, 0)
        socket.rcvtimeo = TIMEOUT * 1000
        socket.connect(f"tcp://{self.manager.ip}:{port}")
        return socket

    def test_interrupt_keeps_variables_and_closures(self):
        self.value('import "fmt"\ncount := 0\nnext := func() int { count++; return count }')
        outputs = self.interrupt('fmt.Println("started")\nfor {}')
        self.assertEqual(outputs[0], ("stream", {"name": "stdout", "text": "started\n"}))
        self.interrupt("for i := 0; ; i++ { fmt.Println(i) }")
        self.assertEqual(self.value("next() + next()"), "3")

    @unittest.skipIf(os.name == "nt", "Windows has no SIGINT")
    def test_interrupt_by_signal(self):
        self.interrupt('println("started")\nselect {}', lambda: self.manager.signal_kernel(signal.SIGINT))

    def test_sweep_shows_one_bar_and_stops(self):
        self.value(f'import ("{PKG}store"; "{PKG}sweep")\ndb, err := store.Open("sweep.db")')
        spec = 'sweep.Spec{Scenario: sweep.Binomial, Methods: []string{"coinbet"}, N: []int{4096}, Repetitions: %d}'
        outputs = self.interrupt(f"sweep.Run(db, {spec % 500000})", after=2)
        kinds = [kind for kind, _ in outputs]
        self.assertEqual(kinds.count("display_data"), 1, kinds)
        self.assertIn("update_display_data", kinds)
        self.assertEqual(len({content["transient"]["display_id"] for _, content in outputs[:-1]}), 1)
        self.assertIn("<progress", outputs[0][1]["data"]["text/html"])
        self.assertEqual(self.value(f"_, err = sweep.Run(db, {spec % 2})\nerr == nil"), "true")

    def test_interrupt_inside_a_loss_function(self):
        self.value(f'import ("{PKG}mc"; "fmt")\nstuck := true')
        self.value(
            "loss := func(theta, x []float64) float64 { if stuck { fmt.Println() }; for stuck {}; return x[0] }\n"
            "model := mc.Model{Sampler: mc.Normal(0, 1), Data: [][]float64{{0.25}}, Draws: 5000}\n"
            "model.Loss = mc.EachExample(loss)"
        )
        self.interrupt("model.Losses(1)")
        self.assertEqual(self.value("stuck = false\n_, err := model.Losses(1)\nerr == nil"), "true")

    def test_printing_and_display_keep_their_order(self):
        request = self.client.execute('import "fmt"\nfmt.Print("δ")\ndisplay.Show(1)\nfmt.Print("b")\n2')
        shown = [(kind, c.get("text") or c["data"]["text/plain"]) for kind, c in self.outputs(request)]
        self.assertEqual(shown, [("stream", "δ"), ("display_data", "1"), ("stream", "b"), ("execute_result", "2")])

    def test_failure_aborts_the_cells_behind_it(self):
        self.value('import "os"\nran := false')
        wait_then_fail = 'for os.Remove("sent") != nil {}\npanic(1)'
        requests = [self.client.execute(code) for code in [wait_then_fail, "ran = true"]]
        open("sent", "w").close()
        failed, skipped = (self.reply(request) for request in requests)
        self.assertEqual((failed["status"], skipped["status"], skipped["execution_count"]), ("error", "aborted", None))
        self.assertEqual(self.value("ran"), "false")

    def test_silent_cell_and_user_expressions(self):
        before = self.reply(self.client.execute("1"))["execution_count"]
        request = self.client.execute(
            "quiet := 6\nprintln(quiet)\nquiet", silent=True, user_expressions={"a": "quiet * 7", "b": "nope"}
        )
        self.assertEqual(list(self.outputs(request)), [])
        reply = self.reply(request)
        self.assertEqual(reply["execution_count"], before)
        self.assertEqual(reply["user_expressions"]["a"]["data"], {"text/plain": "42"})
        self.assertEqual(reply["user_expressions"]["b"]["status"], "error")

    def test_cursor_counts_characters(self):
        self.value("δmax := 1")
        reply = self.reply(self.client.complete('_ = "𝔼"; δm + 1', 11))
        self.assertEqual((reply["matches"], reply["cursor_start"], reply["cursor_end"]), (["δmax"], 9, 11))

    def test_badly_signed_or_repeated_message_is_not_run(self):
        self.value("runs := 0")
        shell = self.connect(zmq.DEALER, self.manager.shell_port)
        signer = Session(key=self.manager.session.key)

        def frames(session, code):
            return session.serialize(session.msg("execute_request", {"code": code}))

        once = frames(signer, "runs += 1")
        altered = frames(signer, "0")[:-1] + [b'{"code": "runs += 1000"}']
        for message in [
            frames(Session(key=b"wrong"), "runs += 10"),
            frames(Session(key=b""), "runs += 100"),
            altered,
            [b"short"],
            once,
            once,
            frames(signer, "0"),
        ]:
            shell.send_multipart(message)
        for _ in range(2):
            shell.recv_multipart()
        self.assertEqual(self.value("runs"), "1")

    def test_heartbeat_and_control_answer_while_a_cell_runs(self):
        def ask_then_interrupt():
            for _ in range(2):
                heart = self.connect(zmq.REQ, self.manager.hb_port)
                heart.send(b"ping")
                self.assertEqual(heart.recv(), b"ping")
            self.client.control_channel.send(self.client.session.msg("kernel_info_request"))
            self.assertEqual(self.client.get_control_msg(timeout=TIMEOUT)["content"]["implementation"], "coinbet")
            self.manager.interrupt_kernel()

        self.interrupt('println("started")\nfor {}', ask_then_interrupt)

    def test_fatal_error_is_explained_after_the_restart(self):
        process = self.manager.provisioner.process
        self.client.execute(
            "m := map[int]int{}\nfor range 4 { go func() { for i := 0; ; i++ { m[i%999]++ } }() }\nselect {}"
        )
        self.assertNotEqual(process.wait(TIMEOUT), 0)
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(TIMEOUT)
        self.assertIn("wrote to a map", dict(self.outputs(self.client.execute("1")))["stream"]["text"])

    def test_restart_forgets_and_shutdown_ends_a_busy_kernel(self):
        self.value("remembered := 1")
        process = self.manager.provisioner.process
        next(self.outputs(self.client.execute('println("started")\nfor {}')))
        self.client.shutdown(restart=True)
        self.assertEqual(self.client.get_control_msg(timeout=TIMEOUT)["content"], {"status": "ok", "restart": True})
        self.assertEqual(process.wait(TIMEOUT), 0)
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(TIMEOUT)
        reply = self.reply(self.client.execute("remembered"))
        self.assertEqual((reply["evalue"], reply["execution_count"]), ("undefined: remembered", 1))


unittest.main()
