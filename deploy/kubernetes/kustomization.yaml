# kubectl apply -k deploy/kubernetes, once the Secret that docs/deploy.md describes exists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: holdfast
resources:
  - sentinels.yaml
  - nodes.yaml
images:
  - name: holdfast
    newName: holdfast # Where you pushed the image.
    newTag: latest
configMapGenerator:
  - name: holdfast
    literals:
      - HOLDFAST_SENTINELS=holdfast-sentinel-0.holdfast-sentinel.holdfast.svc:26379,holdfast-sentinel-1.holdfast-sentinel.holdfast.svc:26379,holdfast-sentinel-2.holdfast-sentinel.holdfast.svc:26379
