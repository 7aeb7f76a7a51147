# As in the rig.
string name

# False once it has missed too many periods.
bool alive

# Seconds since its depth last reached `tracks`; infinite if it never has.
float32 age_s

# Seconds between its frames; NaN until two have come.
float32 period_s
