"""The machine and the process: devices, hosts, signals, progress, timing and errors."""
