groups:
  - name: predictions
    rules:
      - alert: PredictionsChanged
        expr: increase(streamgain_changes_total[15m]) > 0
      - alert: PredictionsStopped
        expr: time() - streamgain_last_label_timestamp_seconds > 600
