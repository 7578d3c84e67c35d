// Books a seat and a bag with Duffel's own SDK, then prints what it saw for the Python test to check.
import { Duffel } from "@duffel/api";

const [port, day] = process.argv.slice(2);
// Without basePath the SDK calls the real Duffel, and without the last slash it drops the prefix.
const duffel = new Duffel({ token: "duffel_test_sandbox", basePath: `http://127.0.0.1:${Number(port)}/duffel/` });

const { data: search } = await duffel.offerRequests.create({
  slices: [{ origin: "JFK", destination: "ORD", departure_date: day }],
  passengers: [{ type: "adult" }],
});
const basic = search.offers.find((it) => it.owner.iata_code === "ZZ" && it.slices[0].fare_brand_name === "Basic");
const { data: offer } = await duffel.offers.get(basic.id, { return_available_services: true });

async function seats() {
  const { data: maps } = await duffel.seatMaps.get({ offer_id: offer.id });
  const elements = maps[0].cabins[0].rows.flatMap((row) => row.sections).flatMap((section) => section.elements);
  return elements.filter((it) => it.type === "seat");
}
const seat = (await seats()).find((it) => it.designator.endsWith("A") && it.available_services.length);
const services = [seat.available_services[0], offer.available_services.find((it) => it.type === "baggage")];
const total = [offer, ...services].reduce((sum, it) => sum + Number(it.total_amount), 0).toFixed(2);

const paying = (amount) => ({
  type: "instant",
  selected_offers: [offer.id],
  services: services.map(({ id }) => ({ id, quantity: 1 })),
  payments: [{ type: "balance", amount, currency: offer.total_currency }],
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
      loyalty_programme_accounts: [{ airline_iata_code: "BA", account_number: "12345678" }],
    },
  ],
});
const underpaid = await duffel.orders.create(paying(offer.total_amount)).catch(({ errors }) => errors[0].code);
const { data: order } = await duffel.orders.create(paying(total));
const afterwards = (await seats()).find((it) => it.designator === seat.designator);

console.log(JSON.stringify({ offer, seat, underpaid, order, afterwards }));
