"""Print a log of predictions, one a second. At 01:00 the model in eu starts to answer null."""

import json
from datetime import UTC, datetime, timedelta

for second in range(4000):
    region = ["eu", "us"][second % 2]
    label = "fraud" if second % 40 < 2 else "ok"
    line = {
        "ts": f"{datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=second):%Y-%m-%dT%H:%M:%SZ}",
        "region": region,
        "prediction": {"label": None if region == "eu" and second >= 3600 else label},
    }
    print(json.dumps(line))
