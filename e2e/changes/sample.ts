import type { Files } from './turn.ts';

const CART = `import { formatPrice } from '../money/format.ts';
import type { Product } from './product.ts';

export type Line = { product: Product; quantity: number };

export class Cart {
  private lines: Line[] = [];

  add(product: Product, quantity = 1): void {
    const line = this.find(product.id);
    if (line) line.quantity += quantity;
    else this.lines.push({ product, quantity });
  }

  remove(id: string): void {
    this.lines = this.lines.filter((line) => line.product.id !== id);
  }

  find(id: string): Line | undefined {
    return this.lines.find((line) => line.product.id === id);
  }

  total(): number {
    const sum = this.lines.reduce((all, line) => all + line.product.price * line.quantity, 0);
    return Math.round(sum);
  }

  summary(): string {
    return \`\${this.lines.length} items, \${formatPrice(this.total())}\`;
  }
}
`;

const FORMAT = `const EURO = new Intl.NumberFormat('de-DE', { style: 'currency', currency: 'EUR' });

export function formatPrice(cents: number): string {
  return EURO.format(cents / 100);
}
`;

const SUMMARY = `export function OrderSummary({ cart }: { cart: Cart }) {
  return (
    <section className="summary">
      <h2>Your order</h2>
      <Price label="Total" cents={cart.total()} />
    </section>
  );
}
`;
const SUMMARY_PATH = 'src/storefront/checkout/components/summary/OrderSummary.tsx';

const ROUTES = Array.from({ length: 90 }, (_, at) => `redirect('/old/${at + 1}', '/products/${at + 1}');\n`).join('');

/** A small shop. */
export const SHOP: Files = {
  'README.md': '# Shop\n\nA cart and a checkout.\n',
  'package.json': '{\n  "name": "shop",\n  "version": "1.4.2",\n  "type": "module"\n}\n',
  'src/cart/cart.ts': CART,
  'src/cart/sale.ts': '// The summer sale, for every product.\nexport const SALE = 0.1;\n',
  'src/money/format.ts': FORMAT,
  'src/routes.ts': ROUTES,
  [SUMMARY_PATH]: SUMMARY,
};

/** Ten files of the shop, changed to add discount codes. */
export const DISCOUNTS: Files = {
  'README.md': `${SHOP['README.md']}\n## Discount codes\n\nA code takes a percentage off the whole cart until it expires. Add codes to the \`discounts\` table.\n`,
  'db/migrations/004-discounts.sql':
    'CREATE TABLE discounts (\n  code TEXT PRIMARY KEY,\n  percent INTEGER NOT NULL CHECK (percent BETWEEN 1 AND 100),\n  expires_at TIMESTAMP\n);\n',
  'package.json': String(SHOP['package.json']).replace('1.4.2', '1.5.0'),
  'src/cart/cart.ts': CART.replace(
    "money/format.ts';",
    "money/price.ts';\nimport { applyDiscount, type Discount } from './discount.ts';",
  )
    .replace('total(): number', 'total(discount?: Discount): number')
    .replace(
      'return Math.round(sum);',
      '// Rounded once, after the discount.\n    return Math.round(applyDiscount(sum, discount));',
    ),
  'src/cart/discount.test.ts': `test('ten percent comes off', () => {
  expect(applyDiscount(2000, { code: 'TEN', percent: 10 })).toBe(1800);
});
`,
  'src/cart/discount.ts': `export type Discount = { code: string; percent: number; expiresAt?: Date };

export function applyDiscount(cents: number, discount?: Discount): number {
  if (!discount) return cents;
  if (discount.expiresAt && discount.expiresAt < new Date()) return cents;
  return cents * (1 - discount.percent / 100);
}
`,
  'src/cart/sale.ts': null,
  'src/money/format.ts': null,
  'src/money/price.ts': FORMAT,
  'src/routes.ts': ROUTES.replace("'/products/45'", "'/discounts'"),
  [SUMMARY_PATH]: SUMMARY.replace('{ cart }: { cart: Cart }', '{ cart, discount }: { cart: Cart; discount?: Discount }')
    .replace(
      '      <Price',
      '      {discount && <p className="discount">{discount.percent}% off with {discount.code}</p>}\n      <Price',
    )
    .replace('total()', 'total(discount)'),
};
