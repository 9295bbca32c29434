#pragma once

#include <teacup/streams.hpp>

namespace starter {

using namespace teacup::streams;
using namespace std::chrono_literals;

struct Order {
  std::int64_t id = 0;
  std::string item;
  std::int64_t time = 0;
};
TEACUP_STRUCT(Order, id, item, time);

struct Payment {
  std::int64_t order = 0;
  std::int64_t cents = 0;
  std::int64_t time = 0;
};
TEACUP_STRUCT(Payment, order, cents, time);

/// Each order's item, with what was paid for it in the same minute, or null. The spouts emit the structs' members.
template <class OrderSpout, class PaymentSpout>
teacup::StormTopology paidOrders(OrderSpout orderSpout, PaymentSpout paymentSpout) {
  StreamBuilder builder;
  const auto minutes = TumblingWindows::of(1min).withLag(5s);
  auto orders = builder.newStream("orders", orderSpout, StructMapper<Order>())
                    .window(minutes.withTimestamp(&Order::time))
                    .mapToPair([](const Order& order) { return std::pair(order.id, order.item); });
  auto payments = builder.newStream("payments", paymentSpout, StructMapper<Payment>())
                      .window(minutes.withTimestamp(&Payment::time))
                      .mapToPair([](const Payment& paid) { return std::pair(paid.order, paid.cents); });
  orders.leftOuterJoin(payments, {.parallelism = 2}).emitAs("paid");
  return builder.build();
}

}  // namespace starter
