// dataLayer and purchase goals. The order id makes a reloaded thank-you page count once.

const lookUp = (message, path) => path?.split(".").reduce((value, name) => value?.[name], message);

onMessage.push((message) => {
  if (message[0] == "event") message = { ...message[2], event: message[1], ecommerce: message[2] };
  for (const goal of config.goals) {
    if (goal.event && goal.event == message.event) {
      track(goal.key, { value: lookUp(message, goal.value), id: lookUp(message, goal.order_id) });
    }
  }
});
