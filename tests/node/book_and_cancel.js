// Searches, orders and cancels with Duffel's own SDK, then prints what it saw for the Python test to check.
import { Duffel } from "@duffel/api";

const [port, day] = process.argv.slice(2);
// Without basePath the SDK calls the real Duffel, and without the last slash it drops the prefix.
const duffel = new Duffel({ token: "duffel_test_sandbox", basePath: `http://127.0.0.1:${Number(port)}/duffel/` });

const { data: search } = await duffel.offerRequests.create({
  slices: [{ origin: "NYC", destination: "LHR", departure_date: day }],
  passengers: [{ type: "adult" }],
  cabin_class: "economy",
});
const flex = search.offers.find((it) => it.owner.iata_code === "ZZ" && it.slices[0].fare_brand_name === "Flex");
const { data: offer } = await duffel.offers.get(flex.id);

const wanted = {
  type: "instant",
  selected_offers: [offer.id],
  payments: [{ type: "balance", amount: offer.total_amount, currency: offer.total_currency }],
  passengers: [
    {
      id: offer.passengers[0].id,
      title: "ms",
      given_name: "Ada",
      family_name: "Sample",
      gender: "f",
      born_on: "1990-04-01",
      email: "ada@example.com",
      phone_number: "+12025550143",
    },
  ],
  metadata: { attempt: "sdk-1" },
};
const { data: order } = await duffel.orders.create(wanted);
const repeat = await duffel.orders.create(wanted).catch(({ errors, meta }) => ({ errors, meta }));

const { data: quote } = await duffel.orderCancellations.create({ order_id: order.id });
const { data: cancellation } = await duffel.orderCancellations.confirm(quote.id);
const { data: listed } = await duffel.orders.list({ limit: 10 });

console.log(JSON.stringify({ offer, order, repeat, quote, cancellation, listed }));
