# Other keys have their defaults, and the labs are the two examples.
mode: P1
local_only: true
