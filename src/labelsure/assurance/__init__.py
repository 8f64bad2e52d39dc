"""The audit behind the promise, its certificate, and rechecking one."""
