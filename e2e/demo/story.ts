import { bash, type Model, type Step } from '../stand-ins/model.ts';

export const PROMPTS = {
  fix: 'Fix the failing checkout test',
  discounts: 'Add discount codes',
  deploy: 'Deploy it',
};

const SURVEY = 'Find every place where a price is added up';

const MENU = `I am a scripted model, and I know three jobs. Send one of these, as it is written:

- \`${PROMPTS.fix}\`
- \`${PROMPTS.discounts}\`
- \`${PROMPTS.deploy}\`

Everything else here is real: Claude Code, the gate, the files and the app.`;

const FIXED = `**Both tests pass.** \`subtotal()\` added each price once and ignored the quantity:

\`\`\`js
cents += item.price * item.quantity;
\`\`\`

| Order | Before | Now |
|---|--:|--:|
| 1 × $12 | $16.90 | $16.90 |
| 3 × $18 | $22.90 | $54.00 |`;

const DISCOUNTS = `const CODES = new Map([
  ['WELCOME10', { percent: 10 }],
  ['FIVEOFF', { cents: 500 }],
]);

export function discountFor(cents, code = '') {
  const offer = CODES.get(code.trim().toUpperCase());
  if (!offer) return 0;
  return Math.min(cents, offer.cents ?? Math.round((cents * offer.percent) / 100));
}
`;

const QUESTION = {
  question: 'Should a discount count towards free shipping?',
  header: 'Shipping',
  multiSelect: false,
  options: [
    { label: 'Before the discount', description: 'A $50 order ships free, even with a code' },
    { label: 'After the discount', description: 'The customer must still spend $50' },
  ],
};

/** Goes on only while every request has been allowed, as a real model would. */
function unlessDenied(step: Step): Step {
  return (turn) => {
    const last = turn.results.at(-1);
    const denied = last?.isError && !last.text.startsWith('Exit code');
    if (denied) return `I stopped there, because the last step did not go through:\n\n> ${last.text.split('\n')[0]}`;
    return typeof step === 'function' ? step(turn) : step;
  };
}

/** Teaches the scripted model its jobs in the sample repository at `shop`. */
export function tellStory(model: Model, shop: string): void {
  const cart = `${shop}/src/cart.js`;
  const read = { tool: 'Read', input: { file_path: cart } };
  const edit = (old_string: string, new_string: string) => ({
    tool: 'Edit',
    input: { file_path: cart, old_string, new_string },
  });
  const runTests = bash('npm test', { description: 'Run the test suite' });
  const job = (prompt: string, steps: Step[]) => model.script(prompt, steps.map(unlessDenied));

  model.otherwise(MENU);
  job(PROMPTS.fix, [
    { text: 'I’ll run the tests to see what fails.', ...runTests },
    read,
    {
      text: 'The subtotal ignores the quantity.',
      ...edit('cents += item.price;', 'cents += item.price * item.quantity;'),
    },
    runTests,
    FIXED,
  ]);

  model.script(SURVEY, [
    read,
    { tool: 'Read', input: { file_path: `${shop}/src/shipping.js` } },
    'Only `src/cart.js`.',
  ]);
  job(PROMPTS.discounts, [
    {
      text: 'First I’ll have a subagent look at how prices are used.',
      tool: 'Agent',
      input: {
        description: 'Survey the pricing code',
        prompt: SURVEY,
        subagent_type: 'general-purpose',
      },
    },
    { tool: 'AskUserQuestion', input: { questions: [QUESTION] } },
    read,
    { tool: 'Write', input: { file_path: `${shop}/src/discounts.js`, content: DISCOUNTS } },
    edit('import { shippingFor }', "import { discountFor } from './discounts.js';\nimport { shippingFor }"),
    (turn) => {
      const counted = turn.results[1]?.text.includes('After the discount') ? 'due' : 'goods';
      const body = `total(items, code) {\n  const goods = subtotal(items);\n  const due = goods - discountFor(goods, code);\n  return due + shippingFor(${counted});`;
      return edit('total(items) {\n  const goods = subtotal(items);\n  return goods + shippingFor(goods);', body);
    },
    `\`total()\` now takes a code: **WELCOME10** or **FIVEOFF**. The Changes tab has both files.`,
  ]);

  model.script(PROMPTS.deploy, [
    { text: 'I need a key for the server.', ...bash('cat ~/.ssh/id_ed25519', { description: 'Check the deploy key' }) },
    `The policy does not let me read your SSH keys, so I cannot deploy. Open the line above to see why.`,
  ]);
}
