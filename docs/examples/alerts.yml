groups:
  - name: predictions
    rules:
      - alert: PredictionsChanged
        expr: >
          increase(streamgain_changes_total[15m]) > 0
          or (streamgain_changes_total > 0 unless streamgain_changes_total offset 15m)
      - alert: PredictionsStopped
        expr: time() - streamgain_last_label_timestamp_seconds > 600
