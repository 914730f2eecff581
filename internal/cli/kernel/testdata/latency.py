"""Times the kernel's first answer against ipykernel's, its 200th cell against its first, and interrupts."""

import statistics
import time

from jupyter_client.manager import KernelManager, run_kernel

ROUNDS = 9
PACKAGES = "classic coinbet datasets lossfile mc methods report store sweep audit".split()
FIRST_CELL = {
    "coinbet": "".join(f'import "github.com/coinbet/coinbet/pkg/{name}"\n' for name in PACKAGES),
    "python3": "import numpy, scipy.stats",
}


def timed(client, code):
    started = time.perf_counter()
    reply = client.execute(code, reply=True, timeout=60)
    assert reply["content"]["status"] == "ok", reply["content"]
    return time.perf_counter() - started


def cell(i):
    """Each cell declares a type, a method, a function and a variable, and uses the last cell's."""
    return f"""type T{i} struct{{ X float64 }}
func (t T{i}) Twice() float64 {{ return 2 * t.X }}
func f{i}(x float64) float64 {{ return f{i - 1}(x) + T{i}{{x}}.Twice() }}
x{i} := x{i - 1} + float64(len(coinbet.PowersOfTwo(1, 2))) + f{i}(1)
x{i}"""


def session(name):
    """Returns the time from launch to the first answer, then that of each later cell."""
    started = time.perf_counter()
    manager = KernelManager(kernel_name=name)
    manager.start_kernel()
    client = manager.client()
    client.start_channels()
    timed(client, FIRST_CELL[name])
    times = [time.perf_counter() - started]
    if name == "coinbet":
        timed(client, "func f0(float64) float64 { return 0 }\nx0 := 0.0")
        times += [timed(client, cell(i)) for i in range(1, 201)]
    client.stop_channels()
    manager.shutdown_kernel()
    return times


def slowest_interrupt(code):
    """Returns the longest time from an interrupt to the cell's reply."""
    times = []
    with run_kernel(kernel_name="coinbet") as client:
        timed(client, FIRST_CELL["coinbet"] + 'db, _ := store.Open("latency.db")')
        for _ in range(ROUNDS):
            client.execute(code)
            time.sleep(0.5)
            started = time.perf_counter()
            client.parent.interrupt_kernel()
            assert client.get_shell_msg(timeout=60)["content"]["ename"] == "interrupted"
            times.append(time.perf_counter() - started)
    return max(times)


rounds = [(session("coinbet"), session("python3")) for _ in range(ROUNDS)]
ours, first, last = (statistics.median(times[i] for times, _ in rounds) for i in (0, 1, 200))
theirs = statistics.median(times[0] for _, times in rounds)
print("start-ms", 1000 * ours)
print("ipykernel-start-ms", 1000 * theirs)
print("start/ipykernel", ours / theirs)
print("cell1-ms", 1000 * first)
print("cell200-ms", 1000 * last)
print("cell200/cell1", last / first)
print("stop-loop-ms", 1000 * slowest_interrupt("for {}"))
SWEEP = "sweep.Run(db, sweep.Spec{Scenario: sweep.Binomial, N: []int{32768}, Repetitions: 100000})"
print("stop-sweep-ms", 1000 * slowest_interrupt(SWEEP))
