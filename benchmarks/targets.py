"""All of the first table in docs/speed.md, in one run."""

from benchmarks import calendar_steps, charts, pages, throughput

if __name__ == "__main__":
    for benchmark in (throughput, calendar_steps, pages, charts):
        print(f"\n{benchmark.__doc__}", flush=True)
        benchmark.main()
