"""Makes a small job go to worker processes, as a large one would."""

from mirror_gui import workers


def force_processes(monkeypatch):
    """Returns a list that gains an item whenever a pool of processes starts."""
    started, start = [], workers._start_processes
    monkeypatch.setattr(workers, "BYTES_BEFORE_PROCESSES", 0)
    monkeypatch.setattr(workers, "MOST_BYTES_MEANWHILE", 0)
    monkeypatch.setattr(workers, "_start_processes", lambda give_way: started.append(1) or start(give_way))
    return started
