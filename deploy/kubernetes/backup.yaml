apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: holdfast-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 12Gi} # Eight backups of the nodes' --maxmemory, and some to spare.
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: holdfast-backup
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        metadata:
          labels:
            app.kubernetes.io/name: holdfast
            app.kubernetes.io/component: backup
        spec:
          restartPolicy: Never
          enableServiceLinks: false # A Service named holdfast would set HOLDFAST_PORT.
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch # Or each mount would touch every earlier backup.
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              image: holdfast
              command: [sh, -ec]
              args: # Old backups are deleted only after one that succeeded.
                - |
                  holdfast backup "/backups/$(date -u +%Y-%m-%dT%H%M%SZ)"
                  find /backups -mindepth 1 -maxdepth 1 -name '2*Z' -mtime +6 -exec rm -r {} +
              envFrom:
                - configMapRef: {name: holdfast}
                - secretRef: {name: holdfast}
              resources:
                requests: {cpu: 500m, memory: 512Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: backups, mountPath: /backups}
                - {name: tls, mountPath: /etc/holdfast, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: backups, persistentVolumeClaim: {claimName: holdfast-backups}}
            - {name: tls, secret: {secretName: holdfast-tls, defaultMode: 0440}}
            - {name: tmp, emptyDir: {}}
