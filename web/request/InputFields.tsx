import type { ReactElement } from 'react';
import type { ToolInput } from '../../server/contract/decision.ts';
import { Code, Literal } from '../kit/index.ts';

/** A tool's input, field by field. One whose value is `shown` is on screen already. */
export function InputFields({ input, shown }: { input: ToolInput; shown?: string }): ReactElement {
  return (
    <dl className="input-fields">
      {Object.entries(input)
        .filter(([, value]) => value !== shown)
        .map(([name, value]) => (
          <div key={name}>
            <dt>
              <Literal text={name.replaceAll('_', ' ')} />
            </dt>
            <dd>
              <Code text={typeof value === 'string' ? value : JSON.stringify(value, null, 2)} />
            </dd>
          </div>
        ))}
    </dl>
  );
}
