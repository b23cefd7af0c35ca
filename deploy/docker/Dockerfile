# From the root of a checkout: docker build -f deploy/docker/Dockerfile -t holdfast .
FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q package -pl ops -am -Dmaven.test.skip \
    && mkdir /opt/holdfast \
    && tar -xzf ops/target/holdfast-*.tar.gz -C /opt/holdfast --strip-components 1

FROM eclipse-temurin:25-jre
COPY --from=build /opt/holdfast /opt/holdfast
RUN /opt/holdfast/bin/holdfast --train && install -d -o 10001 -g 10001 /data
ENV PATH=/opt/holdfast/bin:$PATH HOLDFAST_DIR=/data HOLDFAST_BIND=0.0.0.0
USER 10001:10001
VOLUME /data
# Node: RESP, Cluster, HTTP. Sentinel: RESP, Raft, HTTP.
EXPOSE 6379 7379 8379 26379 27379 28379
ENTRYPOINT ["holdfast"]
CMD ["node"]
