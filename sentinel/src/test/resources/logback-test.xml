<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.ratis" level="${ratis.log:-ERROR}"/>
  <logger name="org.apache.ratis.util.LifeCycle" level="OFF"/>
  <logger name="io.holdfast" level="${holdfast.log:-ERROR}"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
