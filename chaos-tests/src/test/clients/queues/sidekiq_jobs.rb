# A Sidekiq worker ("work") or producer ("produce"). QueueLibrary.java describes what they read and print.
exec("sidekiq", "--require", __FILE__, "--concurrency", "2") if ARGV.first == "work"

require "sidekiq"

$stdout.sync = true
password = ENV.fetch("PASSWORD")
sentinels = ENV.fetch("SERVERS").split(",").map do |address|
  host, port = address.split(":")
  {host: host, port: port.to_i, password: password}
end
redis = {url: "redis://main", sentinels: sentinels, role: :master, password: password}
Redis.silence_deprecations = true
Redis.sadd_returns_boolean = false
Sidekiq.logger.level = Logger::WARN
Sidekiq.configure_server { |config| config.redis = redis }
Sidekiq.configure_client { |config| config.redis = redis }

class NumberedJob
  include Sidekiq::Worker

  def perform(number)
    sleep 0.1
    $stdout.write("finished #{number}\n")
  end
end

unless Sidekiq.server?
  $stdin.each_line do |line|
    NumberedJob.perform_async(line.to_i)
    puts "OK"
  rescue => error
    puts "ERROR #{error.message.inspect}"
  end
end
