# kubectl apply -k deploy/kubernetes, once the Secrets that docs/deploy.md describes exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: holdfast
resources:
  - sentinels.yaml
  - nodes.yaml
  - backup.yaml
images:
  - name: holdfast
    newName: holdfast # Where you pushed the image.
    newTag: latest
configMapGenerator:
  - name: holdfast
    literals:
      - HOLDFAST_TLS_CA_FILE=/etc/holdfast/ca.pem
      - HOLDFAST_TLS_CERT_FILE=/etc/holdfast/cert.pem
      - HOLDFAST_TLS_KEY_FILE=/etc/holdfast/key.pem
      - HOLDFAST_SENTINELS=holdfast-sentinel-0.holdfast-sentinel.holdfast.svc:26379,holdfast-sentinel-1.holdfast-sentinel.holdfast.svc:26379,holdfast-sentinel-2.holdfast-sentinel.holdfast.svc:26379
