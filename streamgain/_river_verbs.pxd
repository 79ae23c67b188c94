from streamgain._monitor.monitor cimport LabelMonitor
from streamgain._trackers.entropy cimport RunningEntropy
from streamgain._trackers.split_gain cimport SplitGainTracker

cdef class EntropyVerbs(RunningEntropy):
    pass

cdef class GainVerbs(SplitGainTracker):
    pass

cdef class MonitorVerbs(LabelMonitor):
    pass
