package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;

/** Reads a price twice, changes it, and reads it twice more. Only two reads reach the database. */
@SpringBootApplication
@EnableCaching
public class Shop {
  public static void main(String[] args) {
    try (var application = SpringApplication.run(Shop.class, args)) {
      Prices prices = application.getBean(Prices.class);
      for (int cents : new int[] {250, 275}) {
        prices.change("tea", cents);
        System.out.println(prices.find("tea"));
        System.out.println(prices.find("tea"));
      }
    }
  }
}
