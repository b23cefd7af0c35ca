<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.holdfast</groupId>
    <artifactId>holdfast-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>holdfast-cluster-client</artifactId>
  <description>The Java client.</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <async.sources>${project.build.directory}/generated-sources/async</async.sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-pkitesting</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Commands are written once, in blocking form. Each XCommands.java is copied to AsyncXCommands.java,
           whose methods have the same bodies and return futures. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <copy todir="${async.sources}" encoding="UTF-8">
                  <fileset dir="${project.build.sourceDirectory}" includes="**/*Commands.java"/>
                  <regexpmapper from="(.*/)(\w+\.java)" to="\1Async\2" handledirsep="true"/>
                  <filterchain>
                    <tokenfilter>
                      <filetokenizer/>
                      <replaceregex pattern="\b(\w*Commands|Runner)(?=&lt;)" replace="Async\1" flags="g"/>
                      <replaceregex pattern="^  default ([^(]+?)\s+(\w+)\(" flags="gm"
                                    replace="  default java.util.concurrent.CompletableFuture&lt;\1&gt; \2("/>
                      <replaceregex pattern="^    run\(" replace="    return run(" flags="gm"/>
                      <replacestring from="&lt;long&gt;" to="&lt;Long&gt;"/>
                      <replacestring from="&lt;double&gt;" to="&lt;Double&gt;"/>
                      <replacestring from="&lt;boolean&gt;" to="&lt;Boolean&gt;"/>
                      <replacestring from="&lt;void&gt;" to="&lt;@org.jspecify.annotations.Nullable Void&gt;"/>
                    </tokenfilter>
                  </filterchain>
                </copy>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${async.sources}</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
