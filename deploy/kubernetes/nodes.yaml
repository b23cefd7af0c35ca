apiVersion: v1
kind: Service
metadata:
  name: holdfast-node
spec:
  clusterIP: None
  publishNotReadyAddresses: true # Pods become ready only after they have found each other.
  selector:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/component: node
  ports:
    - {name: resp, port: 6379}
    - {name: cluster, port: 7379}
    - {name: http, port: 8379}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: holdfast-node
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: node
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: holdfast-node
spec:
  serviceName: holdfast-node
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: node
  template:
    metadata:
      labels: *labels
    spec:
      enableServiceLinks: false # A Service named holdfast would set HOLDFAST_PORT.
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 300 # A node hands over and saves its data before it stops.
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: *labels
      containers:
        - name: node
          image: holdfast
          args: [node, --shard=main, --maxmemory=1gb, --threads=2]
          envFrom:
            - configMapRef: {name: holdfast}
            - secretRef: {name: holdfast}
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: HOLDFAST_ANNOUNCE
              value: $(POD).holdfast-node.holdfast.svc
          ports:
            - {name: resp, containerPort: 6379}
            - {name: cluster, containerPort: 7379}
            - {name: http, containerPort: 8379}
          startupProbe:
            httpGet: {path: /health/live, port: http, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /health/live, port: http, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: http, scheme: HTTPS}
            periodSeconds: 2
          resources: # No CPU limit: a throttled process looks like a dead one.
            requests: {cpu: "2", memory: 1536Mi}
            limits: {memory: 1536Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tls, mountPath: /etc/holdfast, readOnly: true}
            - {name: tmp, mountPath: /tmp} # Native libraries unpack here.
      volumes:
        - {name: tls, secret: {secretName: holdfast-tls, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 6Gi} # Five times --maxmemory, and some to spare.
