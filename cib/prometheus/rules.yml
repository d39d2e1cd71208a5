# Examples of alert rules. Fit the times to what your services can bear.
groups:
  - name: systole
    rules:
      - alert: SystoleUnreachable
        expr: up{job="systole"} == 0 or systole_up == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "The cluster or its web server does not answer." }

      - alert: SystoleNoQuorum
        expr: systole_quorum == 0
        for: 30s
        labels: { severity: critical }
        annotations: { summary: "The cluster has no quorum, so nothing is started or fenced." }

      - alert: SystoleNoController
        expr: sum without (node) (systole_controller) == 0 and systole_quorum == 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "The cluster has quorum, and elects no controller." }

      - alert: SystoleNodeLost
        expr: systole_node_state{state="lost"} == 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.node }} is silent and not fenced, so what it ran cannot move." }

      - alert: SystoleNodeOffline
        expr: systole_node_state{state="offline"} == 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.node }} is offline." }

      - alert: SystoleFenceFailed
        expr: increase(systole_fences_total{result="failed"}[10m]) > 0
        labels: { severity: critical }
        annotations: { summary: "A fence device has failed." }

      - alert: SystoleNodeFenced
        expr: increase(systole_fences_total{result="ok"}[10m]) > 0
        labels: { severity: warning }
        annotations: { summary: "A node was fenced." }

      - alert: SystoleBlocked
        expr: systole_blocked == 1 and systole_quorum == 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "The cluster waits for an operator. See systole status." }

      - alert: SystoleUnsettled
        expr: systole_settled == 0 and systole_blocked == 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "The cluster has been busy for 15 minutes." }

      - alert: SystoleResourceDown
        expr: systole_resource_down == 1 and ignoring (resource) systole_quorum == 1
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.resource }} should run and does not." }

      - alert: SystoleResourceFailed
        expr: systole_resource_failures > 0
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.resource }} has failed on {{ $labels.node }}." }

      - alert: SystoleSlowFailover
        expr: increase(systole_failover_duration_seconds_sum[15m]) / increase(systole_failover_duration_seconds_count[15m]) > 60
        labels: { severity: warning }
        annotations: { summary: "Failovers take more than a minute on average." }

      - alert: SystoleStaleLock
        expr: systole_stale_locks > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Nothing accounts for a lock. See systole volume locks." }

      - alert: SystoleStoreDegraded
        expr: systole_store_copies < systole_store_copies_wanted
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The store lacks a copy." }
